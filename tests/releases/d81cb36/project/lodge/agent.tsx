import { Agent, Example, Protocols, Rule, Rules, Section, state, tool, ToolFailed } from "@pinecall/agents";

/** You take bookings for a mountain lodge. */
export default class Lodge extends Agent {
  static events = { paid: { from: ["app"] } };
  @state stage = "ask";
  @state({ pii: true }) guest: { name: string } | null = null;
  @state nights = 0;
  @state opened = "";

  onCall() {
    const { from, contact, metadata, shared, today } = this.call;
    this.opened = [from, contact, metadata.plan, shared.order, today].filter(Boolean).join(" ");
  }
  onMemory() {
    this.log("recalled");
  }
  onEvent(_name: string, data: { nights: number }) {
    this.nights += data.nights;
  }
  onEnd() {
    this.stage = "gone";
  }

  /** Notes who is calling. */
  @tool({ stage: "ask", pii: ["name"] })
  noteGuest(name: string) {
    this.guest = { name };
    this.stage = "book";
    return "Noted.";
  }

  /** Lists the free huts. */
  @tool({ stage: "book", preview: 2 })
  async listHuts(size: "small" | "large", nights?: number) {
    if (size === "large") throw new ToolFailed("No large hut is free.");
    return ["Alder", "Birch", "Cedar", nights];
  }

  /** Books a hut. */
  @tool({ stage: "book", when: (now) => now.nights > 0, confirm: "Booked." })
  bookHut(hut: string) {
    this.collapse(`${hut} is booked.`);
    return { hut, nights: this.nights };
  }

  render() {
    return (
      <>
        <Section title="Now">
          {this.guest ? <p>Help {this.guest.name}.</p> : <p>Ask for a name.</p>}
          {this.remembers("dog") && <p>Offer the hut with a kennel.</p>}
          {this.call.claimed && <p>They have the page open.</p>}
          {this.call.resumed && <p>Pick up where you left off.</p>}
          {this.nights > 99 && <p>Pass this to the warden.</p>}
        </Section>
        <Rules>
          <Rule>
            Write for {this.call.channel} by {this.call.medium}.
          </Rule>
        </Rules>
        <Protocols>Spell names back.</Protocols>
        <Example>Is that Birch with a B?</Example>
      </>
    );
  }
}

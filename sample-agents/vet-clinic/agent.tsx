import { Agent, Section, state, tool, ToolFailed, type Call, type Stages } from "@pinecall/agents";

import { freeOn, ownerByPhone, type Owner, type Slot } from "./diary.js";

/**
 * You are the front desk of Alder Lane Veterinary Clinic. You book, move and cancel visits, and you answer questions
 * about the clinic. You never give a diagnosis or a dose.
 */
export default class VetClinic extends Agent {
  @state stage: Stages<"identify" | "choose" | "confirm" | "done"> = "identify";
  @state({ pii: true }) owner: Owner | null = null;
  @state slots: Slot[] = [];
  @state held: Slot | null = null;
  @state outcome: "booked" | "cancelled" | "urgent" | null = null;

  get hasVisit(): boolean {
    return Boolean(this.owner?.visit);
  }

  override onCall(call: Call) {
    this.owner = ownerByPhone(call.from);
    if (this.owner) this.stage = "choose";
  }

  /** Finds the caller's file by the phone number that it is under. */
  @tool({ stage: "identify", pii: ["phone"] })
  findOwner(phone: string) {
    const owner = ownerByPhone(phone);
    if (!owner) throw new ToolFailed("No file has that number. Ask for it again, digit by digit.");
    this.owner = owner;
    this.stage = "choose";
    return { name: owner.name, pet: owner.pet, visit: owner.visit };
  }

  /** Lists the free appointments on one day of the coming week. */
  @tool({ stage: ["choose", "confirm"], preview: 3 })
  async freeSlots(day: "Monday" | "Tuesday" | "Wednesday" | "Thursday" | "Friday") {
    this.slots = await freeOn(day);
    this.held = null;
    this.stage = "choose";
    return this.slots;
  }

  /** Holds one of the offered slots while the caller decides. */
  @tool({ stage: "choose", when: ({ slots }) => slots.length > 0 })
  holdSlot(time: string) {
    const slot = this.slots.find((offered) => offered.time === time);
    if (!slot) throw new ToolFailed(`${time} is not among the offered slots.`);
    this.held = slot;
    this.stage = "confirm";
    return slot;
  }

  /** Books the held slot, in place of any visit that the pet has. Call it only after a clear yes. */
  @tool({ stage: "confirm", confirm: true })
  book() {
    const { owner, held } = this;
    const visit = `${held!.day} at ${held!.time}`;
    this.owner = { ...owner!, visit };
    this.outcome = "booked";
    this.stage = "done";
    this.collapse(`${owner!.name} booked ${owner!.pet} in with ${held!.vet} for ${visit}.`);
    return "Booked.";
  }

  /** Cancels the pet's visit. */
  @tool({ stage: "choose", when: ({ hasVisit }) => hasVisit, confirm: true })
  cancelVisit(reason?: string) {
    this.log("cancelled", { reason });
    this.owner = { ...this.owner!, visit: null };
    this.outcome = "cancelled";
    this.stage = "done";
    return "Cancelled, with no fee.";
  }

  /** Alerts the duty vet about an animal that cannot wait. */
  @tool({})
  async alertDutyVet(signs: string) {
    await this.call.attention(signs, { waitS: 30 });
    this.outcome = "urgent";
    this.stage = "done";
    return "The duty vet is expecting them.";
  }

  override render() {
    const { stage, owner, slots, held, outcome } = this;
    return (
      <>
        {stage === "identify" && <p>Greet the caller and ask which phone number their file is under.</p>}
        {owner && (
          <p>
            You are talking to {owner.name}, about {owner.pet}.
            {owner.visit ? ` The next visit is ${owner.visit}.` : " No visit is booked."}
          </p>
        )}
        {stage === "choose" && slots.length === 0 && <p>Ask which day suits them.</p>}
        {stage === "choose" && this.remembers("usual vet") && <p>Offer their usual vet's times first.</p>}
        {stage === "choose" && slots.length > 0 && (
          <Section title={`Free on ${slots[0]!.day}`}>
            <p>{slots.map((slot) => `${slot.time} with ${slot.vet}`).join(", ")}.</p>
            {this.call.medium === "voice" ? (
              <p>Offer two times at most, then wait.</p>
            ) : (
              <p>Offer every time, one on each line.</p>
            )}
          </Section>
        )}
        {stage === "confirm" && (
          <p>
            {held!.day} at {held!.time} with {held!.vet} is held. Read it back and wait for a clear yes.
          </p>
        )}
        {outcome === "booked" && <p>The visit is booked. Say what to bring, then close the call.</p>}
        {outcome === "cancelled" && <p>The visit is cancelled. Offer to book another when they are ready.</p>}
        {outcome === "urgent" && <p>Tell them to come straight in, by the side door on Mill Row.</p>}
      </>
    );
  }
}

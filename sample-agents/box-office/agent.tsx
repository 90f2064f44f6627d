import { Agent, type Stages, state, tool, ToolFailed, z } from "@pinecall/agents";
import prices from "#data/prices.json";
import { HeldSeats, Performances } from "@/components";
import * as ticketing from "@/lib/ticketing";
import type { Hold, Order, Performance } from "@/lib/types";

/** You are the box office of the Lantern Theater. You find performances and sell seats. Never take a card number. */
export default class BoxOffice extends Agent {
  @state stage: Stages<"browse" | "choose" | "confirm" | "done"> = "browse";
  @state performances: Performance[] = [];
  @state hold: Hold | null = null;
  @state order: Order | null = null;

  /** Finds the coming performances of a show. */
  @tool({ stage: ["browse", "choose"], preview: 3 })
  async findPerformances(show: string) {
    const found = await ticketing.findPerformances(show);
    if (found.length === 0) throw new ToolFailed(`Nothing called ${show} is on sale.`);
    this.performances = found;
    this.stage = "choose";
    return found;
  }

  /** Holds the best seats that are side by side in one part of the house. */
  @tool({
    stage: ["choose", "confirm"],
    params: z.object({
      performance: z.string().describe("The performance's id"),
      area: z.enum(["stalls", "circle", "gallery"]),
      count: z.number().int().min(1).max(8).default(2),
    }),
  })
  async holdSeats(id: string, area: keyof typeof prices, count: number) {
    const performance = this.performances.find((known) => known.id === id);
    if (!performance) throw new ToolFailed(`${id} is not one of the performances that were found.`);
    const held = await ticketing.holdSeats(id, area, count);
    this.hold = { ...held, performance, totalCents: prices[area] * count };
    this.stage = "confirm";
    return held.seats;
  }

  /** Turns the held seats into an order, and texts the caller a link to pay. */
  @tool({ stage: "confirm", confirm: true, pii: ["name"] })
  async placeOrder(name: string) {
    if (!this.hold) throw new ToolFailed("No seats are held.");
    this.order = await ticketing.placeOrder(this.hold.id, name);
    this.stage = "done";
    return this.order.reference;
  }

  override render() {
    const { stage, performances, hold, order } = this;
    const isSpoken = this.call.medium === "voice";
    return (
      <>
        {stage === "browse" && <p>Ask which show the caller would like to see.</p>}
        {stage === "choose" && <Performances all={performances} isSpoken={isSpoken} />}
        {stage === "confirm" && hold && <HeldSeats hold={hold} />}
        {order && <p>The order is placed as {order.reference}. It must be paid within an hour.</p>}
        {order && (isSpoken ? <p>The link to pay has been texted.</p> : <p>Give the link to pay: {order.payUrl}</p>)}
      </>
    );
  }
}

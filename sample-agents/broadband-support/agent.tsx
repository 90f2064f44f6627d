import { Agent, render, state, tool, ToolFailed, type Stages } from "@pinecall/agents";

import { accountOf, measureLine, outageAt, VISITS, type Account, type Reading } from "./network.js";
import { SupportView } from "./view.js";

/**
 * You are first-line support for Fernwire, a home broadband provider. You find out why a line is down or slow, fix
 * what can be fixed from afar, and send an engineer for the rest.
 */
@render(SupportView)
export default class BroadbandSupport extends Agent {
  static events = { "line.restored": { from: ["app"] } };

  @state stage: Stages<"verify" | "diagnose" | "visit" | "wrap"> = "verify";
  @state({ pii: true }) account: Account | null = null;
  @state outage: string | null = null;
  @state reading: Reading | null = null;
  @state restarts = 0;
  @state visit: string | null = null;
  @state credit = 0;

  get needsEngineer(): boolean {
    return this.reading?.verdict === "faulty" && this.restarts > 0;
  }

  override onEvent(name: string) {
    if (name !== "line.restored") return;
    this.outage = null;
    this.stage = "wrap";
  }

  /** Checks the caller's account number against their postcode. */
  @tool({ stage: "verify", pii: ["accountNumber", "postcode"] })
  verify(accountNumber: string, postcode: string) {
    const account = accountOf(accountNumber, postcode);
    if (!account) throw new ToolFailed("Those two do not match. Do not say which one is wrong.");
    this.account = account;
    this.outage = outageAt(account.exchange);
    this.stage = "diagnose";
    return { verified: true, plan: account.plan };
  }

  /** Measures the line from the exchange. It takes a moment, so say so first. */
  @tool({ stage: "diagnose", when: ({ outage }) => !outage })
  async testLine() {
    this.reading = await measureLine(this.account!, this.restarts);
    if (this.needsEngineer) this.stage = "visit";
    if (this.reading.verdict === "healthy") this.stage = "wrap";
    return this.reading;
  }

  /** Restarts the router from afar. The home is offline for three minutes. */
  @tool({ stage: "diagnose", when: ({ reading }) => reading !== null })
  restartRouter() {
    this.restarts += 1;
    console.log("restart sent to", this.account!.exchange);
    return "The router is restarting.";
  }

  /** Lists the times at which an engineer can come. */
  @tool({ stage: "visit", preview: 3 })
  engineerTimes() {
    return VISITS;
  }

  /** Books an engineer. Someone over eighteen must be at home. */
  @tool({ stage: "visit", confirm: true })
  bookEngineer(time: string, access?: { floor: number; hasDog: boolean }) {
    if (!VISITS.includes(time)) throw new ToolFailed(`No engineer is free ${time}.`);
    this.log("visit", { time, access });
    this.visit = time;
    this.stage = "wrap";
    this.collapse(`The line was still faulty after a restart, so an engineer is booked for ${time}.`);
    return "Booked.";
  }

  /** Credits the account for whole days without service. */
  @tool({ stage: ["diagnose", "wrap"], when: ({ credit }) => credit === 0 })
  creditDays(days: number) {
    if (days > 5) throw new ToolFailed("More than five days needs a supervisor.");
    this.credit = days * 6;
    return { dollars: this.credit };
  }
}

import { Agent, tool } from "@pinecall/agents";

/** You show each kind of problem. */
export default class Broken extends Agent {
  pet: { name?: string } | null = { name: "Rex" };

  /** Feeds the pet. */
  @tool({})
  feed(grams: number) {
    return this.pet!.name!.repeat(grams);
  }

  render() {
    return <p>{`Feed ${this.pet!.name}.`}</p>;
  }
}

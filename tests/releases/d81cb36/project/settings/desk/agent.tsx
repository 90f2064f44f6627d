import { Agent } from "@pinecall/agents";

/** You run a desk. */
export default class Desk extends Agent {}

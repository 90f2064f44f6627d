// The desk's state, its instructions and the bodies of its tools, as `desk.py` has them.

import { config } from "dotenv";

config({ override: true, quiet: true });

const RULES = "Answer in two short sentences, and never guess at a price.\n".repeat(120);
export const REPAIRS = "You mend what is broken.";

export class Visit {
  name = "nobody";
}

export function instructions(visit: Visit): string {
  return `You are serving ${visit.name} at the desk.\n${RULES}`;
}

export function note(visit: Visit, name: string): string {
  visit.name = name.replace(/^./, (first) => first.toUpperCase());
  return `Noted ${visit.name}.`;
}

export async function look(visit: Visit, at: string): Promise<string> {
  if (at === "clock") return `${visit.name} at ${new Date().toISOString().replace("T", " ").slice(0, 19)}`;
  if (at === "dice") return `${Math.random()} ${crypto.randomUUID()} ${crypto.getRandomValues(new Uint8Array(4))}`;
  if (at === "keys") return `${process.env.SHOP} ${process.env.OPENAI_API_KEY}`;
  return (await fetch(at)).text();
}

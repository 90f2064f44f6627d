// What QuickJS evaluates first. `src/agent/host/tsx/sandbox/` calls these exports and runs the event loop.

import "./globals.ts";
import { takeLimit } from "../inert.ts";
import { notice } from "../journal.ts";

export * from "../host.ts";

/** What the agent did after it caught one of the sandbox's failures is not what it would do on Node. */
export function throwCaughtLimit(): void {
  const limit = takeLimit();
  if (limit) throw limit;
}

/** Adds a note that Rust has made. */
export function noteLimit(json: string): void {
  const { message, ...details } = JSON.parse(json);
  notice("sandbox-limit", message, details);
}

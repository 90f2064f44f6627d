// What QuickJS evaluates first. `src/host/tsx/sandbox/` calls these exports and runs the event loop.

import "./globals.ts";
import { notice } from "../journal.ts";

export * from "../host.ts";

/** Adds a note that Rust has made. */
export function noteLimit(json: string): void {
  const { message, ...details } = JSON.parse(json);
  notice("sandbox-limit", message, details);
}

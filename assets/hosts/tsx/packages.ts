// What an import from a package other than the SDK gets.

import { randomUUID, setTimeout } from "./clock.ts";
import { process } from "./globals.ts";
import { inert } from "./inert.ts";

/** The parts of Node that tools often use, and that reach nothing outside. */
const SERVED: Record<string, Record<string, unknown> | undefined> = {
  crypto: { randomUUID },
  process,
  "timers/promises": {
    setTimeout: (delay: number, value?: unknown) => new Promise((done) => setTimeout(() => done(value), delay)),
  },
};

export function fromPackage(specifier: string, name: string): unknown {
  const served = SERVED[specifier.replace(/^node:/, "")] ?? {};
  if (name === "default") return inert(`"${specifier}"`, served);
  return served[name] ?? inert(`\`${name}\` from "${specifier}"`);
}

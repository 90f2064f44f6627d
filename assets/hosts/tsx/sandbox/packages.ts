// What an import gets from one of Node's own modules, or from a package that the sandbox could not load.

import { sleep } from "../clock.ts";
import { type Absence, inert } from "../inert.ts";
import { loadEnvFile } from "./env.ts";
import { crypto, process } from "./globals.ts";

type Exports = Record<string, unknown>;

function globalsNamed(...names: string[]): Exports {
  return Object.fromEntries(names.map((name) => [name, Reflect.get(globalThis, name)]));
}

/** The parts of Node that tools often use, and that reach nothing outside. */
const SERVED: Record<string, (() => Exports) | undefined> = {
  crypto: () => ({ ...crypto, randomFillSync: crypto.getRandomValues, webcrypto: crypto }),
  process: () => process,
  "timers/promises": () => ({ setTimeout: sleep }),
  url: () => globalsNamed("URL", "URLSearchParams"),
  util: () => globalsNamed("TextDecoder", "TextEncoder"),
};

/** dotenv and its like are CommonJS, so they never run here, and their variables would seem not to be set. */
export function noteImport(specifier: string): void {
  if (specifier.includes("dotenv")) loadEnvFile();
}

export function fromPackage(specifier: string, name: string, reason: Omit<Absence, "what">): unknown {
  const served = SERVED[specifier.replace(/^node:/, "")]?.() ?? {};
  if (name === "default") return inert({ ...reason, what: `"${specifier}"` }, served);
  return served[name] ?? inert({ ...reason, what: `\`${name}\` from "${specifier}"` });
}

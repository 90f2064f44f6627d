// Values as JSON can carry them, and as people read them.

import { isInert, known } from "./inert.ts";

// cutline refuses JSON that is nested 128 deep, and its own messages add a few levels.
const DEEPEST = 100;

/** `check` sees each value, at any depth, and gives what to take for it. */
export function plain(given: unknown, check?: (value: unknown) => unknown, parents: unknown[] = []): unknown {
  const value = check ? check(given) : given;
  if (typeof value === "string") return value.toWellFormed();
  if (typeof value === "bigint") return value.toString();
  if (typeof value !== "object" || value === null) return typeof value === "function" ? undefined : value;
  if (parents.includes(value)) return "[circular]";
  if (parents.length >= DEEPEST) return "[too deep]";
  const inside = [...parents, value];
  if ("toJSON" in value && typeof value.toJSON === "function") return plain(value.toJSON(), check, inside);
  if (Array.isArray(value) || value instanceof Set) return Array.from(value, (item) => plain(item, check, inside));
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return Object.fromEntries(entries.map(([key, item]) => [String(key).toWellFormed(), plain(item, check, inside)]));
}

/** For what the model reads, where no stand-in may be dropped in silence. Making text of one fails by name. */
export function knownPlain(value: unknown): unknown {
  return plain(value, (part) => (isInert(part) ? String(part) : known(part)));
}

export function shown(value: unknown): string {
  const isData = typeof value === "object" && value !== null && !(value instanceof Error);
  return isData ? JSON.stringify(plain(value)) : String(value);
}

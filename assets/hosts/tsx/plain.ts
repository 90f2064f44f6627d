// Values as JSON can carry them, and as people read them.

// cutline refuses JSON that is nested 128 deep, and its own messages add a few levels.
const DEEPEST = 100;

export function plain(value: unknown, parents: unknown[] = []): unknown {
  if (typeof value === "string") return value.toWellFormed();
  if (typeof value === "bigint") return value.toString();
  if (typeof value !== "object" || value === null) return typeof value === "function" ? undefined : value;
  if (parents.includes(value)) return "[circular]";
  if (parents.length >= DEEPEST) return "[too deep]";
  const inside = [...parents, value];
  if ("toJSON" in value && typeof value.toJSON === "function") return plain(value.toJSON(), inside);
  if (Array.isArray(value) || value instanceof Set) return Array.from(value, (item) => plain(item, inside));
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return Object.fromEntries(entries.map(([key, item]) => [String(key).toWellFormed(), plain(item, inside)]));
}

export function shown(value: unknown): string {
  const isData = typeof value === "object" && value !== null && !(value instanceof Error);
  return isData ? JSON.stringify(plain(value)) : String(value);
}

export function clone<T>(original: T, seen = new Map<unknown, unknown>()): T {
  if (typeof original === "function") throw new DOMException("a function could not be cloned", "DataCloneError");
  if (typeof original !== "object" || original === null) return original;
  if (seen.has(original)) return seen.get(original) as T;
  const copy = emptyLike(original);
  seen.set(original, copy);
  if (original instanceof Map && copy instanceof Map) {
    for (const [key, item] of original) copy.set(clone(key, seen), clone(item, seen));
  } else if (original instanceof Set && copy instanceof Set) {
    for (const item of original) copy.add(clone(item, seen));
  } else {
    for (const [key, item] of Object.entries(original)) Reflect.set(copy, key, clone(item, seen));
  }
  return copy as T;
}

function emptyLike(original: object): object {
  if (original instanceof Date) return new Date(original.getTime());
  if (original instanceof RegExp) return new RegExp(original);
  if (original instanceof Error) return Object.assign(new Error(original.message), { name: original.name });
  if (original instanceof Map) return new Map();
  if (original instanceof Set) return new Set();
  if (original instanceof ArrayBuffer || ArrayBuffer.isView(original)) return (original as Uint8Array).slice();
  return Array.isArray(original) ? [] : {};
}

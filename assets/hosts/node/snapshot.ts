// An agent's state as a text that keeps its types, so that a later process can render it and run no tool.

type Fields = Record<string, unknown>;

/** JSON, in which a list's first item says what kind of value the rest makes. */
type Encoded = string | number | boolean | null | [kind: string, ...content: unknown[]];

type Class = { name: string; prototype: object };

const classes = new Map<string, object>();

function noteClass(found: Class): void {
  classes.set(found.name, found.prototype);
}

const ownClasses = new WeakSet<object>();

// The compiler makes each of the user's classes call this.
Object.assign(globalThis, {
  cutlineNoteClass(found: Class) {
    noteClass(found);
    ownClasses.add(found.prototype);
  },
});

export function isOfOwnClass(value: object): boolean {
  return ownClasses.has(Object.getPrototypeOf(value));
}

export function noteClasses(exports: Fields): void {
  for (const value of Object.values(exports)) {
    if (typeof value === "function" && value.prototype && !classes.has(value.name)) noteClass(value);
  }
}

/** Thrown for a value that no text can hold, such as a function or a connection. */
class Unkept extends Error {}

function encode(value: unknown, seen: Map<object, number>): Encoded {
  if (value === undefined) return ["undefined"];
  if (typeof value === "bigint") return ["bigint", String(value)];
  if (typeof value === "number" && !Number.isFinite(value)) return ["number", String(value)];
  if (typeof value === "function" || typeof value === "symbol") throw new Unkept();
  if (typeof value !== "object" || value === null) return value as Encoded;

  if (value instanceof Date) return ["date", String(value.getTime())];
  if (value instanceof URL) return ["url", value.href];
  if (value instanceof RegExp) return ["regexp", value.source, value.flags];
  if (value instanceof Uint8Array) return ["bytes", Buffer.from(value).toString("base64")];
  if (seen.has(value)) return ["again", seen.get(value)];
  seen.set(value, seen.size);
  const each = (items: Iterable<unknown>) => Array.from(items, (item) => encode(item, seen));
  if (Array.isArray(value)) return ["array", ...each(value)];
  if (value instanceof Set) return ["set", ...each(value)];
  if (value instanceof Map) return ["map", ...each(value)];
  return ["object", Object.getPrototypeOf(value)?.constructor?.name ?? "", ...each(Object.entries(value))];
}

function decode(encoded: Encoded, made: unknown[]): unknown {
  if (!Array.isArray(encoded)) return encoded;
  const [kind, ...content] = encoded;
  const [first = "", second] = content as string[];
  /** A container is noted before its items are read, as they may refer back to it. */
  function fill<Container, Item>(container: Container, items: unknown[], add: (to: Container, item: Item) => unknown) {
    made.push(container);
    for (const item of items) add(container, decode(item as Encoded, made) as Item);
    return container;
  }
  switch (kind) {
    case "bigint":
      return BigInt(first);
    case "number":
      return Number(first);
    case "date":
      return new Date(Number(first));
    case "url":
      return new URL(first);
    case "regexp":
      return new RegExp(first, second);
    case "bytes":
      return Buffer.from(first, "base64");
    case "again":
      return made[Number(first)];
    case "array":
      return fill<unknown[], unknown>([], content, (array, item) => array.push(item));
    case "set":
      return fill(new Set(), content, (set, item) => set.add(item));
    case "map":
      return fill(new Map(), content, (map, [key, item]: unknown[]) => map.set(key, item));
    case "object":
      return fill(Object.create(classes.get(first) ?? Object.prototype), content.slice(1), defineOn);
    default:
      return undefined;
  }
}

function defineOn(object: object, [key, value]: [string, unknown]): void {
  Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

function canKeep(value: unknown): boolean {
  try {
    encode(value, new Map());
    return true;
  } catch {
    return false;
  }
}

/** The fields are encoded together, so that two that held one object still do. */
export function takeSnapshot(state: Fields): string {
  const kept = Object.entries(state).filter(([, value]) => canKeep(value));
  return JSON.stringify(encode(Object.fromEntries(kept), new Map()));
}

/** The fields to assign. One that the snapshot could not hold keeps the value that it has. */
export function restoreSnapshot(snapshot: string, current: Fields): Fields {
  const fields = decode(JSON.parse(snapshot), []) as Fields;
  const isUnchanged = (name: string) => {
    const [now, then] = [current[name], fields[name]].map((value) => takeSnapshot({ value }));
    return typeof fields[name] === "object" && now === then;
  };
  // An object that never changed stays as its constructor made it, with its private fields.
  return Object.fromEntries(Object.entries(fields).filter(([name]) => !isUnchanged(name)));
}

// Stand-ins for what the sandbox cannot serve, such as a database client or `node:fs`. One may be called and passed
// about while modules load. Whatever would depend on its value fails by name.

export const USE_NODE = 'run the agent on Node with --node, or script this step with "result" and "set"';

const limits: { first?: NotServed } = {};

/** The failure of something that would have worked on Node. */
export class NotServed extends ReferenceError {
  hint: string;

  constructor(message: string, hint = USE_NODE) {
    super(message);
    this.hint = hint;
    limits.first ??= this;
  }
}

/** The first such failure since this was last asked. An agent that caught it took a path that it would not on Node. */
export function takeLimit(): NotServed | undefined {
  const taken = limits.first;
  limits.first = undefined;
  return taken;
}

/** What a stand-in takes the place of. */
export interface Absence {
  /** The thing, as in "`Pool` from "pg"". */
  what: string;
  why?: string | null;
  hint?: string | null;
  /** What is known of it: that it is an object, or a text that is not empty. Either is true in a condition. */
  is?: "object" | "text";
}

export const loading = { now: true };

const standIns = new WeakMap<object, Absence>();

/** What stand-ins became in texts that were made while modules loaded, in lower case, and where that was. */
const marks = new Map<string, { absence: Absence; stack: string | undefined }>();

export function absenceOf(value: unknown): Absence | undefined {
  return typeof value === "function" ? standIns.get(value) : undefined;
}

export function isInert(value: unknown): boolean {
  return absenceOf(value) !== undefined;
}

export function isInPackage(): boolean {
  return Boolean(new Error().stack?.includes("/node_modules/"));
}

function notServed({ what, why, hint }: Absence): NotServed {
  const cause = why ?? "the sandbox reaches no file, variable or network";
  const way = loading.now ? "run the agent on Node with --node" : USE_NODE;
  return new NotServed(`${what} is not available: ${cause}`, hint ?? way);
}

/** The value, unless it is a stand-in or a text that was made from one. */
export function known<T>(value: T): T {
  if (typeof value === "function") {
    const absence = standIns.get(value);
    if (absence && absence.is !== "object") throw notServed(absence);
  } else if (marks.size && typeof value === "string") {
    const text = value.toLowerCase();
    for (const [mark, { absence, stack }] of marks) {
      if (text.includes(mark)) throw Object.assign(notServed(absence), { stack });
    }
  }
  return value;
}

/** The value, unless it is a stand-in that might be false. */
export function knownTruth<T>(value: T): T {
  return typeof value === "function" && !standIns.get(value)?.is ? known(value) : value;
}

/** A text is often built at load for an address or a header that no view needs, so it fails only where it is used. */
function markOf(absence: Absence): string {
  const mark = `[missing:${absence.what.replace(/\W+/g, "-")}]`;
  marks.set(mark.toLowerCase(), { absence, stack: new Error().stack });
  return mark;
}

/** The members in `served` are real. */
export function inert(absence: Absence, served: Record<string, unknown> = {}): unknown {
  function whileLoading<T>(result: () => T): T {
    if (loading.now) return result();
    throw notServed(absence);
  }
  /** Packages probe their surroundings as they load. The user's own code would take the answer for data. */
  function probe<T>(result: T): T {
    if (loading.now && isInPackage()) return result;
    throw notServed(absence);
  }
  const text = () => whileLoading(() => markOf(absence));
  const part = (): unknown => (absence.is ? inert({ ...absence, is: undefined }) : standIn);
  const standIn: object = new Proxy(function () {}, {
    get(_target, key) {
      if (Object.hasOwn(served, key)) return Reflect.get(served, key);
      if (key === Symbol.toPrimitive) return (wanted: string) => (wanted === "number" ? probe(NaN) : text());
      if (key === Symbol.iterator) return () => probe([].values());
      if (key === "toJSON") return text;
      return key === "then" || typeof key === "symbol" ? undefined : part();
    },
    has: (target, key) => Object.hasOwn(served, key) || probe(key in target),
    ownKeys: (target) => probe(Reflect.ownKeys(target)),
    set: () => true,
    apply: () => whileLoading(part),
    construct: () => whileLoading(() => inert({ ...absence, is: "object" }) as object),
  });
  standIns.set(standIn, absence);
  return standIn;
}

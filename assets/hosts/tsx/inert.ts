// Stand-ins for what the sandbox cannot serve, such as a database client or `node:fs`.

import { notice } from "./journal.ts";

export const USE_NODE = 'run the agent on Node with --node, or script this step with "result" and "set"';

/** The failure of something that would have worked on Node. */
export class NotServed extends ReferenceError {
  hint: string;

  constructor(message: string, hint = USE_NODE) {
    super(message);
    this.hint = hint;
    // The agent may catch it and take a path that it would not take on Node. If it does not, the note is withdrawn.
    notice("sandbox-limit", message, { hint });
  }
}

/** What a stand-in takes the place of. */
export interface Absence {
  /** The thing, as in "`Pool` from "pg"". */
  what: string;
  why?: string | null;
  hint?: string | null;
}

export const loading = { now: true };

const standIns = new WeakMap<object, Absence>();

export function absenceOf(value: unknown): Absence | undefined {
  return typeof value === "function" ? standIns.get(value) : undefined;
}

export function isInert(value: unknown): boolean {
  return absenceOf(value) !== undefined;
}

/** Anything may be done to it while modules load. Using it later fails by name, but for what is `served`. */
export function inert(absence: Absence, served: Record<string, unknown> = {}): unknown {
  function use<T>(result: T): T {
    if (loading.now) return result;
    const why = absence.why ?? "the sandbox reaches no file, variable or network";
    throw new NotServed(`${absence.what} is not available: ${why}`, absence.hint ?? USE_NODE);
  }
  const standIn: object = new Proxy(function () {}, {
    get(_target, key) {
      if (Object.hasOwn(served, key)) return Reflect.get(served, key);
      // It is worded as a dump, so that `bad-text` finds it in a view.
      if (key === Symbol.toPrimitive) return () => use(`[object missing: ${absence.what}]`);
      if (key === Symbol.iterator) return () => use([].values());
      return key === "then" || typeof key === "symbol" ? undefined : standIn;
    },
    set: () => true,
    apply: () => use(standIn),
    construct: () => use(standIn),
  });
  standIns.set(standIn, absence);
  return standIn;
}

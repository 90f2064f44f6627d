// Stand-ins for what the sandbox cannot serve, such as a database client or `node:fs`.

export class NotServed extends ReferenceError {}

export const loading = { now: true };

const standIns = new WeakSet<object>();

export function isInert(value: unknown): boolean {
  return typeof value === "function" && standIns.has(value);
}

/** Anything may be done to it while modules load. Using it later fails, naming `source`, but for what is `served`. */
export function inert(source: string, served: Record<string, unknown> = {}): unknown {
  function use<T>(result: T): T {
    if (loading.now) return result;
    throw new NotServed(`${source} is not available: TSX agents run with no files, no network and no packages`);
  }
  const standIn: object = new Proxy(function () {}, {
    get(_target, key) {
      if (Object.hasOwn(served, key)) return Reflect.get(served, key);
      // It is worded as a dump, so that `bad-text` finds it in a view.
      if (key === Symbol.toPrimitive) return () => use(`[object missing: ${source}]`);
      if (key === Symbol.iterator) return () => use([].values());
      return key === "then" || typeof key === "symbol" ? undefined : standIn;
    },
    set: () => true,
    apply: () => use(standIn),
    construct: () => use(standIn),
  });
  standIns.add(standIn);
  return standIn;
}

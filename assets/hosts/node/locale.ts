// What `node -e` runs to answer the sandbox's locale calls, one JSON line each. It is given values and never code.
// `tsx/sandbox/ask.ts` writes the questions, and `src/agent/host/tsx/locale.rs` carries them.

import { createInterface } from "node:readline";

type Members = Record<string, PropertyDescriptor | undefined>;

const LOCALE_METHOD = /^(toLocale\w+|localeCompare)$/;

function membersOf(owner: object): Members {
  const members: Members = Object.assign(Object.create(null), Object.getOwnPropertyDescriptors(owner));
  Reflect.deleteProperty(members, "constructor");
  return members;
}

function functionsOf(owner: object): string[] {
  const members = membersOf(owner);
  return Object.keys(members).filter((name) => typeof members[name]?.value === "function");
}

/** `Intl` itself has no name. */
function ownerNamed(name: string | null) {
  return name === null ? Intl : membersOf(Intl)[name]?.value;
}

const formatters = new Map<string, object>();

/** Making a formatter takes far longer than using it. */
function formatter(name: string, settings: unknown[]): object {
  const key = JSON.stringify([name, settings]);
  const made: object = formatters.get(key) ?? Reflect.construct(ownerNamed(name), settings);
  formatters.set(key, made);
  return made;
}

const answers = {
  shape(name: string | null) {
    const owner = ownerNamed(name);
    const members = membersOf(owner.prototype ?? {});
    const getters = Object.keys(members).filter((member) => members[member]?.get);
    return { statics: functionsOf(owner), methods: functionsOf(owner.prototype ?? {}), getters };
  },
  static: (name: string | null, method: string, args: unknown[]) => membersOf(ownerNamed(name))[method]?.value(...args),
  new: (name: string, settings: unknown[]) => void formatter(name, settings),
  member(name: string, settings: unknown[], member: string, args: unknown[] | null) {
    const made = formatter(name, settings);
    const found = membersOf(Object.getPrototypeOf(made))[member];
    const value = found?.get ? found.get.call(made) : found?.value;
    const result = args ? Reflect.apply(value, made, args) : value;
    // Each segment holds the whole input, which the sandbox has.
    return member === "segment" ? Array.from(result, (part: object) => ({ ...part, input: null })) : result;
  },
  method: (value: object, method: string, args: unknown[]) =>
    LOCALE_METHOD.test(method) ? Reflect.apply(Reflect.get(Object(value), method), value, args) : undefined,
  parseDate: (text: string) => String(Date.parse(text)),
};

function revive(_key: string, value: unknown): unknown {
  const { $kind: kind, text = "" } = Object(value) as { $kind?: string; text?: string };
  if (kind === "number") return Number(text);
  if (kind === "bigint") return BigInt(text);
  if (kind === "date") return new Date(Number(text));
  if (kind === "locale") return new Intl.Locale(text);
  return kind === "undefined" ? undefined : value;
}

function answer(line: string): object {
  try {
    const [kind, ...details] = JSON.parse(line, revive);
    const value = membersOf(answers)[kind]?.value(...details);
    if (typeof value === "function") return { isFunction: true };
    return value instanceof Intl.Locale ? { locale: String(value) } : { value };
  } catch (error) {
    const { name, message } = error as Error;
    return { threw: { name, message } };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  process.stdout.write(`${JSON.stringify(answer(line))}\n`);
}

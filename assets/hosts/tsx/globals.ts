// The globals that agents expect from Node.

import { randomUUID } from "./clock.ts";
import { inert, isInert } from "./inert.ts";
import { journal, write } from "./journal.ts";
import { clone, shown } from "./plain.ts";

type Decorator = (target: object, key?: string, descriptor?: unknown) => unknown;

function print(...values: unknown[]): void {
  const [first, ...rest] = values;
  const fill = (mark: string) => (rest.length ? shown(rest.shift()) : mark);
  const opening = typeof first === "string" ? first.replace(/%[sdifjoO]/g, fill) : shown(first);
  write(journal.printed, values.length ? [opening, ...rest.map(shown)].join(" ") : "");
}

/** Applies legacy decorators. The compiler passes `null` for a method's descriptor and `undefined` for a field's. */
function decorate(decorators: Decorator[], target: object, key?: string, descriptor?: null): unknown {
  if (key === undefined) return decorators.reduceRight((made, next) => (next(made) as object) ?? made, target);
  const own: unknown = descriptor === null ? Object.getOwnPropertyDescriptor(target, key) : undefined;
  const final = decorators.reduceRight((made, next) => next(target, key, made) ?? made, own);
  if (final && !isInert(final)) Object.defineProperty(target, key, final as PropertyDescriptor);
  return final;
}

// `JSON.parse(readFileSync(…))` at the top of a module must not stop the view from rendering.
const parse = JSON.parse;
JSON.parse = (text, reviver) => (isInert(text) ? text : parse(text, reviver));

for (const name of [
  "fetch",
  "URL",
  "URLSearchParams",
  "Buffer",
  "TextEncoder",
  "TextDecoder",
  "AbortController",
  "require",
]) {
  Reflect.set(globalThis, name, inert(name));
}

const stream = { write: (text: unknown) => write(journal.printed, String(text).replace(/\n$/, "")) };

export const process = {
  env: {},
  argv: [],
  cwd: () => "/",
  stdout: stream,
  stderr: stream,
  nextTick: (callback: () => void) => void Promise.resolve().then(callback),
};

Object.assign(globalThis, {
  global: globalThis,
  console: new Proxy({}, { get: () => print }),
  structuredClone: (value: unknown) => clone(value),
  process: inert("this part of `process`", process),
  crypto: inert("this part of `crypto`", { randomUUID }),
  babelHelpers: { decorate, decorateParam: () => () => undefined },
});

Object.defineProperty(globalThis, "Intl", { get: () => native.lazy("intl.ts").Intl, configurable: true });

function localise(prototype: object, method: string, ours: keyof typeof import("./intl.ts").methods): void {
  Reflect.set(prototype, method, function (this: unknown, ...args: unknown[]) {
    return Reflect.apply(native.lazy("intl.ts").methods[ours], undefined, [this, ...args]);
  });
}

localise(String.prototype, "localeCompare", "compare");
localise(String.prototype, "toLocaleUpperCase", "upper");
localise(String.prototype, "toLocaleLowerCase", "lower");
localise(Number.prototype, "toLocaleString", "number");
localise(BigInt.prototype, "toLocaleString", "number");
localise(Date.prototype, "toLocaleString", "dateAndTime");
localise(Date.prototype, "toLocaleDateString", "date");
localise(Date.prototype, "toLocaleTimeString", "time");

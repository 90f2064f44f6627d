// What an agent expects from Node and QuickJS lacks. The larger parts are compiled on first use.

import { cancel, randomUUID, setTimeout, timerTimeIn } from "../clock.ts";
import { print } from "../globals.ts";
import { inert, isInert } from "../inert.ts";
import { journal, write } from "../journal.ts";

// `JSON.parse(readFileSync(…))` at the top of a module must not stop the view from rendering.
const parse = JSON.parse;
JSON.parse = (text, reviver) => (isInert(text) ? text : parse(text, reviver));

const stream = { write: (text: unknown) => write(journal.printed, String(text).replace(/\n$/, "")) };

export const process = {
  env: {},
  argv: [],
  cwd: () => "/",
  stdout: stream,
  stderr: stream,
  nextTick: (callback: () => void) => void Promise.resolve().then(callback),
};

function getRandomValues(numbers: Uint8Array): Uint8Array {
  const bytes = new Uint8Array(numbers.buffer, numbers.byteOffset, numbers.byteLength);
  bytes.set(bytes.map(() => Math.random() * 256));
  return numbers;
}

export const crypto = { randomUUID, getRandomValues };

const NODE_ONLY = "only Node has it";

Object.assign(globalThis, {
  global: globalThis,
  console: new Proxy({}, { get: () => print }),
  performance: { now: () => timerTimeIn(0) },
  setImmediate: (callback: () => void, ...args: unknown[]) => setTimeout(callback, 0, ...args),
  clearImmediate: cancel,
  process: inert({ what: "this part of `process`", why: NODE_ONLY }, process),
  crypto: inert({ what: "this part of `crypto`", why: NODE_ONLY }, crypto),
  Buffer: inert({ what: "Buffer", why: NODE_ONLY }),
  require: inert({ what: "require", why: NODE_ONLY }),
});

function loadOnUse(module: keyof LazyModules, ...names: string[]): void {
  for (const name of names) {
    const replace = (value: unknown) => {
      Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
      return value;
    };
    const get = () => replace(Reflect.get(native.lazy(module), name));
    Object.defineProperty(globalThis, name, { get, set: replace, configurable: true });
  }
}

loadOnUse("sandbox/abort.ts", "AbortController", "AbortSignal");
loadOnUse("sandbox/clone.ts", "structuredClone");
loadOnUse("sandbox/encoding.ts", "TextDecoder", "TextEncoder");
loadOnUse("sandbox/fetch.ts", "fetch", "Headers", "Request", "Response");
loadOnUse("sandbox/intl.ts", "Intl");
loadOnUse("sandbox/url.ts", "URL", "URLSearchParams");

function localise(prototype: object, method: string, ours: keyof LazyModules["sandbox/intl.ts"]["methods"]): void {
  Reflect.set(prototype, method, function (this: unknown, ...args: unknown[]) {
    return Reflect.apply(native.lazy("sandbox/intl.ts").methods[ours], undefined, [this, ...args]);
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

// What an agent expects from Node and QuickJS lacks. The larger parts are compiled on first use.

import { cancel, randomUUID, setTimeout, timerTimeIn } from "../clock.ts";
import { print } from "../globals.ts";
import { inert, isInert, known, knownTruth } from "../inert.ts";
import { journal, write } from "../journal.ts";
import { env, loadEnvFile } from "./env.ts";
import "./locales.ts";
import "./sort.ts";

// `JSON.parse(readFileSync(…))` at the top of a module must not stop the view from rendering.
const parse = JSON.parse;
JSON.parse = (text, reviver) => (isInert(text) ? text : parse(text, reviver));

const stream = { write: (text: unknown) => write(journal.printed, String(text).replace(/\n$/, "")) };

export const process = {
  env,
  loadEnvFile,
  argv: [],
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

function onlyOnNode(what: string, served?: Record<string, unknown>): unknown {
  return inert({ what, why: "only Node has it", is: "object" }, served);
}

Object.assign(globalThis, {
  global: globalThis,
  console: new Proxy({}, { get: () => print }),
  performance: { now: () => timerTimeIn(0) },
  setImmediate: (callback: () => void, ...args: unknown[]) => setTimeout(callback, 0, ...args),
  clearImmediate: cancel,
  process: onlyOnNode("this part of `process`", process),
  crypto: onlyOnNode("this part of `crypto`", crypto),
  Buffer: onlyOnNode("Buffer"),
  require: onlyOnNode("require"),
  // `src/agent/host/tsx/conditions.rs` makes the user's code call these.
  cutlineTruth: knownTruth,
  cutlineKnown: known,
  cutlineOnlyOnNode: onlyOnNode,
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

// The built-in methods whose text depends on the engine. The user's Node answers them.

import "../clock.ts";
import { known } from "../inert.ts";

function askNode(what: string, ...question: unknown[]): unknown {
  return native.lazy("sandbox/ask.ts").askNode(what, ...question).value;
}

function localise(prototype: object, ...methods: string[]): void {
  for (const method of methods) {
    Reflect.set(prototype, method, function (this: unknown, ...args: unknown[]) {
      return askNode(`\`${method}\``, "method", this, method, args);
    });
  }
}

localise(String.prototype, "localeCompare", "toLocaleUpperCase", "toLocaleLowerCase");
localise(Number.prototype, "toLocaleString");
localise(BigInt.prototype, "toLocaleString");
localise(Date.prototype, "toLocaleString", "toLocaleDateString", "toLocaleTimeString");

// QuickJS does not pass the locale on to a list's items.
for (const prototype of [Array.prototype, Object.getPrototypeOf(Uint8Array.prototype)]) {
  prototype.toLocaleString = function (this: (number | null)[], ...args: []) {
    return Array.from(this, (item) => item?.toLocaleString(...args) ?? "").join(",");
  };
}

/** The one format that the standard defines. Each engine guesses at any other in its own way. */
const STANDARD_DATE =
  /^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])(T([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d{3})?)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)?)?$/;

const parseStandardDate = Date.parse;

Date.parse = (value) => {
  const text = String(known(value));
  if (STANDARD_DATE.test(text)) return parseStandardDate(text);
  return Number(askNode("reading a date that is not in ISO 8601 form", "parseDate", text));
};

globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
  construct(target, args, subclass) {
    const isText = args.length === 1 && typeof args[0] === "string";
    return Reflect.construct(target, isText ? [Date.parse(args[0])] : args, subclass);
  },
});

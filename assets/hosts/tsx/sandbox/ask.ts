// Puts a locale call to the user's Node, where `node/locale.ts` answers it. Only values travel.

import { known, NotServed } from "../inert.ts";

interface Reply {
  value?: unknown;
  /** The value is an `Intl.Locale` with this tag. */
  locale?: string;
  isFunction?: true;
  threw?: { name: string; message: string };
  /** Why Node could not be asked. */
  refused?: string;
}

const INSTALL_NODE = "install Node, or name one with CUTLINE_NODE. The sandbox asks it for this text, as --node would";

function tagged(kind: string, text?: unknown): object {
  return { $kind: kind, text: String(text) };
}

/** As JSON can carry it, with nothing lost. */
function encode(value: unknown): unknown {
  known(value);
  if (value === undefined) return tagged("undefined");
  if (typeof value === "bigint") return tagged("bigint", value);
  if (typeof value === "number") return tagged("number", Object.is(value, -0) ? "-0" : value);
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Date) return tagged("date", value.getTime());
  if (value instanceof Number || value instanceof String) return encode(value.valueOf());
  if (Reflect.get(value, Symbol.toStringTag) === "Intl.Locale") return tagged("locale", value);
  if (Symbol.iterator in value) return Array.from(value as Iterable<unknown>, encode);
  // An object that says how it converts, such as a decimal, is formatted as what it converts to.
  if (value.valueOf && value.valueOf() !== value) return encode(value.valueOf());
  if (value.toString && value.toString !== Object.prototype.toString) return String(value);
  const options: Record<string, unknown> = {};
  for (const key in value) options[key] = encode(Reflect.get(value, key));
  return options;
}

/** `what` names the call if there is no Node. What Node throws is thrown here. */
export function askNode(what: string, ...question: unknown[]): Reply {
  const reply: Reply = JSON.parse(nativeWeb.askNode(JSON.stringify(encode(question))));
  if (reply.refused) throw new NotServed(`${what} needs Node: ${reply.refused}`, INSTALL_NODE);
  if (reply.threw) throw new (reply.threw.name === "RangeError" ? RangeError : TypeError)(reply.threw.message);
  return reply;
}

// Says what a thrown value means: a refusal that the author meant, or broken code.

import { UnauthoredWrite } from "./agent.ts";
import { NotServed, takeLimit, USE_NODE } from "./inert.ts";
import { plain, shown } from "./plain.ts";

/** Node's globals that the sandbox leaves undefined, so that a package can tell that they are missing. */
const ONLY_ON_NODE =
  /^(__dirname|__filename|Blob|File|FormData|Event(Target)?|CustomEvent|Message(Channel|Port)|BroadcastChannel|\w+Stream|WebSocket|WebAssembly|navigator) is not defined/;

/** What our own code adds to an error. */
interface Remarks {
  file?: string;
  line?: number;
  hint?: string;
  element?: unknown;
}

export function isBug(thrown: unknown): boolean {
  return [TypeError, ReferenceError, UnauthoredWrite].some((kind) => thrown instanceof kind);
}

/** As JSON, for `Thrown` in `src/agent/host/tsx/engine.rs`. */
export function explain(last: unknown): string {
  // The agent may have caught one of the sandbox's failures, and thrown something else for it.
  const thrown = takeLimit() ?? last;
  if (!(thrown instanceof Error)) return JSON.stringify({ message: plain(shown(thrown)), isMeant: true });
  const isExhausted = thrown.name === "InternalError" || thrown.message.includes("call stack size");
  const isBroken = isBug(thrown) || isExhausted;
  const { stack, file, line, element } = thrown as Error & Remarks;
  // Another library's error may have fields of the same names. A database's has a `file` and a `line`, as text.
  const remarks: Remarks = typeof line === "number" ? { file, line, element } : { element };
  const { hint } = thrown as Remarks;
  if (typeof hint === "string") remarks.hint = hint;

  let { message } = thrown;
  if (isBroken && !(thrown instanceof NotServed)) {
    if (ONLY_ON_NODE.test(message)) remarks.hint = USE_NODE;
    // Node's `fetch` says only that it failed, and keeps the reason here.
    const cause = thrown.cause instanceof Error ? ` (${thrown.cause.message})` : "";
    message = `${thrown.name}: ${message}${cause}`;
  }
  return JSON.stringify(plain({ ...remarks, name: String(thrown.name), message, stack, isMeant: !isBroken }));
}

// What differs from a plain Node: the call's `http` entries answer `fetch`, and with no network a call plays the same way every time.

import fs from "node:fs";
import { createRequire, syncBuiltinESMExports } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { randomUUID, sleep, timerTimeIn, unpin } from "../tsx/clock.ts";
import { print } from "../tsx/globals.ts";
import { answerFor, logRequest, responseParts } from "../tsx/http.ts";
import { hasNetwork, refusal } from "./network.ts";

Object.assign(console, { log: print, info: print, warn: print, error: print, debug: print });

if (hasNetwork) {
  unpin();
} else {
  Object.assign(crypto, { randomUUID });
  Object.assign(performance, { now: () => timerTimeIn(0) });
}

// The real standard error is passed on by a thread of cutline's, so its lines could arrive after their step's answer.
Object.defineProperty(process, "stderr", { get: () => process.stdout, configurable: true });

const PINNED: Record<string, object | undefined> = {
  "node:crypto": hasNetwork ? undefined : { randomUUID },
  "node:timers/promises": { setTimeout: sleep },
};

/** A module's exports as the user's own files get them. Packages keep Node's. */
export function pinned(specifier: string, exports: Record<string, unknown>): Record<string, unknown> {
  const ours = PINNED[specifier];
  return ours ? { ...exports, ...ours, default: { ...(exports.default as object), ...ours } } : exports;
}

/** `node -e` leaves a `module` about, which would make a package take itself for CommonJS. */
export function serveRequire(agentFile: string): void {
  Reflect.deleteProperty(globalThis, "module");
  Object.assign(globalThis, { require: createRequire(agentFile) });
}

const send = fetch;

globalThis.fetch = async (input, init) => {
  const isPlain = typeof input === "string" || input instanceof URL;
  const { href } = new URL(isPlain ? input : input.url);
  const method = (init?.method ?? (isPlain ? "GET" : input.method)).toUpperCase();
  const answer = answerFor(method, href);
  if (answer) {
    init?.signal?.throwIfAborted();
    logRequest(method, href, `got ${answer.status} from the call file`);
    return Object.defineProperty(new Response(...responseParts(answer)), "url", { value: href });
  }
  // A real address may hold a key in its query, so that is left out of the log.
  const { origin, pathname, protocol, search } = new URL(href);
  if (!hasNetwork && protocol.startsWith("http")) {
    const request = `${method} ${origin}${pathname}`;
    const entry = `"http": {"${request}${search && "?*"}": {"json": {}}}`;
    throw refusal(`send ${request}${search && "?…"}`, `add ${entry} to the call`);
  }
  logRequest(method, origin + pathname, "was sent");
  return send(input, init);
};

const dataFiles = new Set<string>();

/** The files that the agent has read since the last call. cutline watches those of the project. */
export function takeDataFiles(): string[] {
  const taken = [...dataFiles];
  dataFiles.clear();
  return taken;
}

function noteReads(owner: object, method: string): void {
  const read = Reflect.get(owner, method);
  Reflect.set(owner, method, (file: unknown, ...rest: unknown[]) => {
    if (typeof file === "string") dataFiles.add(resolve(file));
    else if (file instanceof URL && file.protocol === "file:") dataFiles.add(fileURLToPath(file));
    return read(file, ...rest);
  });
}

noteReads(fs, "readFileSync");
noteReads(fs, "readFile");
noteReads(fs.promises, "readFile");
syncBuiltinESMExports();

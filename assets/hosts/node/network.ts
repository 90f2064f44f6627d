// Refuses the network at the user's line, and keeps a `.env` loader from replacing the made-up keys.

import dgram from "node:dgram";
import dns from "node:dns";
import net from "node:net";
import { notice } from "../tsx/journal.ts";

export const MADE_UP = "made-up-by-cutline";

export const hasNetwork = "CUTLINE_HOST_NETWORK" in process.env;

/** Notes the attempt, as the agent's code may catch the error that this gives. */
export function refusal(attempt: string, hint?: string): Error {
  const message = `the agent has no network, so it cannot ${attempt}`;
  notice("network-refused", message, hint ? { hint } : {});
  return Object.assign(new Error(message), { code: "EACCES" });
}

/** `net.connect` passes its arguments on as one array. */
function addressIn(given: unknown[]): string {
  const [first, second] = given.flat();
  if (typeof first === "object" && first) {
    const { path, host, port } = first as { path?: string; host?: string; port?: number };
    return path ?? `${host ?? "localhost"}:${port}`;
  }
  return Number.isNaN(Number(first)) ? String(first) : `${typeof second === "string" ? second : "localhost"}:${first}`;
}

function guardSockets(): void {
  net.Socket.prototype.connect = function (this: net.Socket, ...given: unknown[]) {
    const error = refusal(`reach ${addressIn(given)}`);
    // As a real failure does, it comes once the caller has added its listeners, and holds back writes until then.
    Reflect.set(this, "connecting", true);
    setImmediate(() => this.destroy(error));
    return this;
  };
  net.Server.prototype.listen = function (this: net.Server) {
    const error = refusal("listen for connections");
    setImmediate(() => this.emit("error", error));
    return this;
  };
  for (const method of ["bind", "connect", "send"]) {
    Reflect.set(dgram.Socket.prototype, method, () => {
      throw refusal("look up a name or send a datagram");
    });
  }
}

function guardLookups(owner: object, fail: (error: Error, callback: unknown) => unknown): void {
  for (const method of Object.getOwnPropertyNames(owner).filter((name) => /^(lookup|resolve|reverse)/.test(name))) {
    Reflect.set(owner, method, (host: unknown, ...rest: unknown[]) => fail(refusal(`reach ${host}`), rest.at(-1)));
  }
}

export function keepKeys(): void {
  const keys = new Set<unknown>(Object.keys(process.env).filter((name) => process.env[name] === MADE_UP));
  process.env = new Proxy(process.env, { set: (env, name, value) => keys.has(name) || Reflect.set(env, name, value) });
}

if (!hasNetwork) {
  guardSockets();
  for (const owner of [dns, dns.Resolver.prototype]) {
    guardLookups(owner, (error, callback) => process.nextTick(callback as () => void, error));
  }
  for (const owner of [dns.promises, dns.promises.Resolver.prototype]) {
    guardLookups(owner, (error) => Promise.reject(error));
  }
  keepKeys();
}

// The class that users extend.

import { call, told, verb } from "./call.ts";
import { did } from "./journal.ts";
import { shown } from "./plain.ts";

export class ToolFailed extends Error {
  override name = "ToolFailed";
}

export class DeclarationRefused extends Error {
  override name = "DeclarationRefused";
}

export class UnauthoredWrite extends Error {
  override name = "UnauthoredWrite";
}

/** State may be written by a tool or a hook, never by a view. */
export const writes = { allowed: true, assigned: new Set<string>(), isState: (_name: string): boolean => false };

const watchWrites: ProxyHandler<Agent> = {
  set(target, key, value, receiver) {
    if (typeof key === "string" && writes.isState(key) && !Object.is(Reflect.get(target, key, receiver), value)) {
      if (!writes.allowed) throw new UnauthoredWrite(`\`${key}\` was written outside a tool or a hook`);
      writes.assigned.add(key);
    }
    return Reflect.set(target, key, value, receiver);
  },
};

const knowledge = {
  search: verb("search", async (_query: string, { k }: { k?: number } = {}) => told.chunks.slice(0, k)),
};

export class Agent {
  constructor() {
    return new Proxy(this, watchWrites);
  }

  get call(): typeof call {
    return call;
  }

  get knowledge(): unknown {
    return knowledge;
  }

  // The oldest agents name their page by assigning this in a constructor.
  set knowledge(value: unknown) {
    Object.defineProperty(this, "knowledge", { value, enumerable: true, writable: true, configurable: true });
  }

  render(): unknown {
    return null;
  }

  remembers(text: string): boolean {
    return told.facts.mention(String(text));
  }

  collapse(summary: string): void {
    call.history.collapse(summary);
  }

  say(text: string): unknown {
    return call.say(text);
  }

  reply(instructions: string): unknown {
    return call.reply(instructions);
  }

  log(name: string, data?: unknown): void {
    did(`log: ${name} ${shown(typeof data === "object" && data !== null ? data : { value: data })}`);
  }

  /** Pinecall hands the call to a task until it has its answer. Only a model could hold that conversation. */
  async ask(): Promise<never> {
    const error = new ReferenceError("`this.ask` hands the call to a task, and tasks are not played here");
    throw Object.assign(error, { hint: 'script this step with "result" and "set"' });
  }

  /** A simulated contact has never called before. */
  async last(): Promise<null> {
    return null;
  }

  onCall(): void {}
  onEnd(): void {}
  onMemory(): void {}
  onEvent(): void {}
}

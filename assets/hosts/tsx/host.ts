// The requests of the host protocol. `src/agent/host/tsx/mod.rs` calls these, through the sandbox or Node.

import "./globals.ts";
import { writes } from "./agent.ts";
import { addTurn, call, type CallFacts, openCall, told } from "./call.ts";
import { clock, fireTimer, skipTo, timerTimeIn } from "./clock.ts";
import { Loaded } from "./describe.ts";
import { isBug } from "./explain.ts";
import { entries, type HttpEntry } from "./http.ts";
import { inert, known, knownTruth, loading, takeLimit } from "./inert.ts";
import { notice, takeJournal } from "./journal.ts";
import { knownPlain, plain } from "./plain.ts";
import { RecalledFacts } from "./recalled.ts";
import { flatten } from "./tree.ts";

export { explain } from "./explain.ts";

type Fields = Record<string, unknown>;

interface Elsewhere {
  channel: string | null;
  medium: string | null;
  later: number | null;
}

// A timer that nothing awaits still runs in its own step if it is this short. Longer ones need a `wait`.
const STEP_MILLISECONDS = 1000;

const unhandled = new Map<unknown, unknown>();
let loaded: Loaded;
/** What each field held before `suppose` first set it. */
const openingState: Fields = {};
let events = 0;
let awaitUntil = Infinity;
let timersUntil = 0;
let waiting = false;
let stateForGates: Fields = {};
let undoRender = (): void => {};

/** The state without its getters. */
export function ownState(): Fields {
  return Object.fromEntries(loaded.ownFields().map((name) => [name, loaded.agent[name]]));
}

function reading(): Fields {
  const fields = ownState();
  for (const name of loaded.getters) {
    try {
      fields[name] = loaded.agent[name];
    } catch {
      // A getter may be meant for a later stage. The view that reads it too early reports the throw.
      fields[name] = undefined;
    }
    const limit = takeLimit();
    if (limit) {
      fields[name] = inert({ what: `\`${name}\``, why: limit.message });
      notice("sandbox-limit", limit.message, { hint: limit.hint, stack: limit.stack });
    }
  }
  return fields;
}

function run(method: string, ...args: unknown[]): unknown {
  writes.allowed = true;
  return Reflect.apply(loaded.agent[method] as () => unknown, loaded.agent, args);
}

export function assign({ fields }: { fields: Fields }): void {
  writes.allowed = true;
  Object.assign(loaded.agent, fields);
}

const handlers = {
  http: (request: { entries: HttpEntry[] }) => void (entries.ofStep = request.entries),
  turn: ({ who, text }: { who: string; text: string }) => addTurn(who, text),
  recall: ({ facts }: { facts: string[] }) => void told.facts.add(facts),
  search: ({ chunks }: { chunks: unknown[] }) => void (told.chunks = chunks),
  channel: ({ channel, medium }: Elsewhere) => void Object.assign(call, { channel, medium }),
  claim: ({ code }: { code: string }) => void (call.claimed = code),
  set: assign,
  restore: assign,
  gates: () => void (stateForGates = reading()),

  load({ call: facts, http = [], later = 0 }: { call: CallFacts; http?: HttpEntry[]; later?: number }): void {
    openCall(facts);
    clock.ahead = later * 1000;
    clock.seed ^= Math.imul(later, 0x9e3779b1);
    entries.ofCall = http;
  },

  suppose(supposed: { call: CallFacts; claimed: string | null; facts: string[]; fields: Fields }): void {
    openCall(supposed.call);
    call.claimed = supposed.claimed;
    told.facts = new RecalledFacts().add(supposed.facts);
    for (const name of Object.keys(supposed.fields)) {
      if (!Object.hasOwn(openingState, name)) openingState[name] = loaded.agent[name];
    }
    assign({ fields: { ...openingState, ...supposed.fields } });
  },

  wait({ seconds }: { seconds: number }): void {
    clock.now += seconds * 1000;
    timersUntil = timerTimeIn(seconds * 1000);
    writes.allowed = waiting = true;
  },

  async hook(hook: { name: string; facts?: string[]; query?: string; event?: string; data?: unknown }): Promise<void> {
    const { id, contact, from, channel, medium } = call;
    const brief = { id, contact, from, channel, medium };
    if (hook.name === "memory") {
      const facts = hook.facts?.map((text) => ({ text, source: "call" }));
      await run("onMemory", [{ op: "recall", contact, query: hook.query, facts, tookMs: 0 }], brief);
    } else if (hook.name === "event") {
      await run("onEvent", hook.event, hook.data, { source: "app", seq: ++events });
    } else {
      await run(hook.name === "call" ? "onCall" : "onEnd", brief);
    }
  },

  async tool({ name, args }: { name: string; args: Fields }): Promise<string> {
    const tool = loaded.tool(name);
    awaitUntil = timerTimeIn((tool?.options.timeout ?? 30) * 1000);
    const given = Object.entries(tool?.schema.properties ?? {}).map(([key, schema]) => {
      const value = Object.hasOwn(args, key) ? args[key] : undefined;
      return tool?.options.params ? native.lazy("zod.ts").withDefaults(value, schema) : value;
    });
    return JSON.stringify(knownPlain(await run(name, ...given)) ?? null);
  },

  render({ channel, medium, later }: Elsewhere): void {
    const [wasOn, wasAt] = [{ channel: call.channel, medium: call.medium }, { ...clock }];
    if (channel) Object.assign(call, { channel, medium });
    clock.ahead += (later ?? 0) * 1000;
    if (channel ?? later) undoRender = () => void (Object.assign(call, wasOn), Object.assign(clock, wasAt));
  },
};

export function beginRequest(): void {
  awaitUntil = Infinity;
  timersUntil = timerTimeIn(STEP_MILLISECONDS);
}

export function handle(json: string): unknown {
  const request: { op: keyof typeof handlers } = JSON.parse(json);
  beginRequest();
  return handlers[request.op](request as never);
}

export function instantiate(module: { default?: unknown }): string {
  loaded = new Loaded(module.default);
  writes.isState = (name) => loaded.isState(name);
  loading.now = false;
  return JSON.stringify(knownPlain(loaded.description()));
}

export function viewTree(): string {
  return flatten(loaded.viewTree());
}

export function stage(): string {
  const current = loaded.tools.some(({ stages }) => stages.length) ? known(loaded.agent.stage) : undefined;
  return typeof current === "string" ? current.toWellFormed() : "";
}

export function gateAgrees(name: string): string {
  return JSON.stringify(Boolean(knownTruth(loaded.tool(name)?.options.when?.(stateForGates))));
}

/** As JSON. cutline picks the note for the channel. */
export function channelRules(): string {
  const rules = known(loaded.setting("channelRules")) ?? true;
  if (typeof rules === "object") return JSON.stringify(knownPlain({ ...rules }));
  return JSON.stringify(typeof rules === "string" ? rules.toWellFormed() : Boolean(rules));
}

export function fireAwaitedTimer(): boolean {
  return fireTimer(awaitUntil, true, true);
}

export function neverSettles(): never {
  throw new TypeError("it awaits a promise that never settles, or not within its timeout");
}

export function fireLeftoverTimer(): boolean {
  return fireTimer(timersUntil, waiting);
}

native.onRejection = (promise, reason, isHandled) => {
  if (isHandled) unhandled.delete(promise);
  else unhandled.set(promise, reason);
};

/** Node would end the process for a failure that nothing awaits, so broken code must not pass unseen here. */
export function throwUnhandled(): void {
  const broken = [...unhandled.values()].find(isBug);
  if (broken) throw broken;
}

export function stateJson(): string {
  writes.allowed = false;
  return JSON.stringify(
    Object.fromEntries(Object.entries(reading()).map(([name, value]) => [name, plain(value) ?? null])),
  );
}

/** Ends a request, however it went, and says what happened in it. */
export function finish(): string {
  if (waiting) skipTo(timersUntil);
  writes.allowed = waiting = false;
  unhandled.clear();
  undoRender();
  undoRender = () => {};
  const assigned = [...writes.assigned];
  writes.assigned.clear();
  return JSON.stringify({ ...takeJournal(), assigned });
}

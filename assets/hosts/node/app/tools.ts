// Stands between the SDK and the bodies of an app's tools, so that a scripted call does not run one.

import { journal, notice } from "../../tsx/journal.ts";
import { causes, Unplayable, watching } from "./faults.ts";
import type { StandInResponse } from "./link.ts";
import { lay } from "./state.ts";

export interface Tool {
  execute?: (input: unknown, options: { toolCallId: string }) => unknown;
  toModelOutput?: (result: { output: unknown }) => unknown;
}

const NOT_RUN = "(the tool did not run)";

/** By the id of the call, which cutline chose. */
const scripted: StandInResponse["stubs"] = {};
const inReach = new Set<string>();
const guards = new WeakSet<Tool>();
let runsTools = true;
let running = 0;

export function begin(mayRun: boolean): void {
  runsTools = mayRun;
}

/** A run that starts meanwhile is the tool's own, and does not have the call. */
export function isAToolRunning(): boolean {
  return running > 0;
}

function stubFor(id: string): StandInResponse["stubs"][string] {
  return scripted[id] ?? (runsTools ? undefined : { result: NOT_RUN, set: {} });
}

function standIn({ result, set }: { result: unknown; set: Record<string, unknown> }): unknown {
  lay(set);
  return result;
}

/** Notes the calls of a reply. It throws if a body would run that must not. */
export function expect({ stubs, tools }: StandInResponse, request: string): void {
  Object.assign(scripted, stubs);
  for (const [id, name] of Object.entries(tools)) {
    if (stubFor(id) && !inReach.has(name) && request.includes(JSON.stringify(name))) {
      throw new Unplayable(
        `\`${name}\` must not run here, and is out of cutline's reach, as the app asks the model through another package`,
        'let it run, with no "result" or "set" in the step, or call the `ai` package from the app\'s own code',
      );
    }
  }
}

/** The result of a tool that has no `execute`, which the app's page would supply. */
export function resultFromThePage(id: string, name: string): unknown {
  const stub = stubFor(id);
  if (stub) return standIn(stub);
  const message = `\`${name}\` has no \`execute\`, and the page that answers it is out of reach, so it got "${NOT_RUN}"`;
  notice("skipped", message, { hint: 'script the step with "result"' });
  return NOT_RUN;
}

/** The SDK goes on to do with the error what it always does. */
function noteFailure(name: string, thrown: unknown): void {
  const errors = causes(thrown);
  const wasRefused = journal.notices.some(({ rule }) => rule === "network-refused");
  if (wasRefused && errors.some(({ message }) => message.includes("has no network"))) return;
  const hint = 'mend the tool, or script the step with "result"';
  notice("tool-failed", `\`${name}\` failed: ${thrown}`, { hint, stack: errors[0]?.stack ?? "" });
}

async function awaited<T>(name: string, work: () => T): Promise<Awaited<T>> {
  running++;
  try {
    return await watching(work);
  } catch (thrown) {
    noteFailure(name, thrown);
    throw thrown;
  } finally {
    running--;
  }
}

async function* eachOf(name: string, outputs: AsyncIterable<unknown>): AsyncIterable<unknown> {
  const iterator = outputs[Symbol.asyncIterator]();
  for (;;) {
    const next = await awaited(name, () => iterator.next());
    if (next.done) return;
    yield next.value;
  }
}

/** A body may give its outputs one by one, and the SDK must see that before it awaits anything. */
function run(name: string, body: () => unknown): unknown {
  let started: unknown;
  const outcome = awaited(name, () => (started = body()));
  return Symbol.asyncIterator in Object(started) ? eachOf(name, started as AsyncIterable<unknown>) : outcome;
}

function guarded(name: string, tool: Tool): Tool {
  inReach.add(name);
  if (guards.has(tool) || typeof tool?.execute !== "function") return tool;
  const ours: Tool = {
    execute(input, options) {
      const stub = stubFor(options.toolCallId);
      return stub ? standIn(stub) : run(name, () => tool.execute?.(input, options));
    },
  };
  if (tool.toModelOutput) {
    ours.toModelOutput = (result) =>
      result?.output === NOT_RUN ? { type: "text", value: NOT_RUN } : tool.toModelOutput?.(result);
  }
  const members = { ...Object.getOwnPropertyDescriptors(tool), ...Object.getOwnPropertyDescriptors(ours) };
  const guard: Tool = Object.create(Object.getPrototypeOf(tool), members);
  guards.add(guard);
  return guard;
}

export function allGuarded(tools: Record<string, Tool>): Record<string, Tool> {
  return Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, guarded(name, tool)]));
}

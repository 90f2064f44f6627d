// The `ai` package as an app gets it: each run shows its state and its errors, and has its tools guarded.
// Only public options are used, and none of them is part of a request.

import { notice } from "../../tsx/journal.ts";
import { lookAway, watching } from "./faults.ts";
import { nearest, report } from "./link.ts";
import * as state from "./state.ts";
import { allGuarded, isAToolRunning, type Tool } from "./tools.ts";

type Exports = Record<string, unknown>;

/** What we read of the options of a run or an agent. */
export interface Settings {
  id?: string;
  tools?: Record<string, Tool>;
  options?: unknown;
  callOptionsSchema?: unknown;
  runtimeContext?: unknown;
  toolsContext?: object;
  /** What version 6 has in place of the two above. */
  experimental_context?: unknown;
  prepareCall?(call: Settings): Promise<Settings | undefined>;
  prepareStep?(step: unknown): Promise<Settings | undefined>;
  onError?(event: { error: unknown }): unknown;
}

/** The package as the app last imported it. */
export let sdk: Exports | undefined;
export const agentSettings = new WeakMap<object, Settings>();
let hasAnAgent = false;
let hasMetAnId = false;

export function contextsOf(settings: Settings): unknown[] {
  return [...Object.values(settings.toolsContext ?? {}), settings.runtimeContext, settings.experimental_context];
}

/** A stream keeps its error to itself, and tells the page only that there was one. */
function reporting(settings: Settings, hasTheCall: () => boolean): Settings {
  return {
    ...settings,
    onError(event) {
      if (hasTheCall()) report(event.error);
      return settings.onError?.(event);
    },
  };
}

function forOneRun(settings: Settings, callOptions?: unknown): Settings {
  const hasTheCall = !isAToolRunning();
  const ours = reporting(settings, () => hasTheCall);
  if (settings.tools) ours.tools = allGuarded(settings.tools);
  if (!hasTheCall) return ours;

  lookAway();
  for (const name of state.hold([callOptions, ...contextsOf(settings)])) {
    notice("skipped", `\`${name}\` is set as the run starts, so it is not in any text that the app has built by then`);
  }
  // A side call, such as for a title, may come first. It has neither tools nor a history.
  if (settings.tools || "messages" in settings) state.expectNoOtherHolder();
  if (settings.prepareStep) {
    let current = settings;
    ours.prepareStep = async (step) => {
      const prepared = await watching(() => settings.prepareStep?.(step));
      current = { ...current, ...prepared };
      state.follow([callOptions, ...contextsOf(current)]);
      return prepared?.tools ? { ...prepared, tools: allGuarded(prepared.tools) } : prepared;
    };
  }
  return ours;
}

function watchedAgents(Agent: new (settings: Settings) => object): unknown {
  return class ToolLoopAgent extends Agent {
    constructor(settings: Settings) {
      const made = new Error();
      super({
        ...reporting(settings, () => !isAToolRunning()),
        async prepareCall(call) {
          if (!isAToolRunning()) {
            nearest.call = made;
            hasMetAnId ||= settings.id !== undefined;
            if (hasMetAnId) state.setSpeaker(settings.id ?? "unnamed");
            state.hold([call.options, ...contextsOf(call)]);
          }
          const prepared = settings.prepareCall && (await watching(() => settings.prepareCall?.(call)));
          return forOneRun(prepared ?? call, call.options);
        },
      });
      agentSettings.set(this, settings);
      // A route's agent is mostly made with its module, and so its state can be shown before the first turn.
      if (!hasAnAgent) state.hold(contextsOf(settings));
      hasAnAgent = true;
    }
  };
}

function watchedRuns(start: (settings: Settings) => unknown): unknown {
  return (settings: Settings) => {
    nearest.call = new Error();
    return start(forOneRun(settings));
  };
}

function watchedStreams(create: (options: object) => unknown): unknown {
  return (options: { execute(writer: unknown): unknown }) => {
    const execute = (writer: unknown) =>
      watching(() => options.execute(writer)).catch((thrown) => {
        report(thrown);
        throw thrown;
      });
    return create({ ...options, execute });
  };
}

const WATCHERS = {
  generateText: watchedRuns,
  streamText: watchedRuns,
  generateObject: watchedRuns,
  streamObject: watchedRuns,
  ToolLoopAgent: watchedAgents,
  createUIMessageStream: watchedStreams,
};

/** By what the package has, so that every import gets the same class. */
const watched = new Map<unknown, unknown>();

/** Any other package's exports are given back as they are. */
export function adapted(exports: Exports): Exports {
  if (!("generateText" in exports && "wrapLanguageModel" in exports)) return exports;
  for (const [name, watch] of Object.entries(WATCHERS)) {
    const real = exports[name];
    if (real && !watched.has(real)) watched.set(real, watch(real as never));
  }
  sdk = Object.fromEntries(Object.entries(exports).map(([name, real]) => [name, watched.get(real) ?? real]));
  return sdk;
}

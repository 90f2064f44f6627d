// Decorators record what a class declares. `describe.ts` reads it back and judges it.

import { Agent, DeclarationRefused } from "./agent.ts";
import { notice } from "./journal.ts";

export interface ToolOptions {
  stage?: string | string[];
  when?: (state: object) => unknown;
  confirm?: unknown;
  preview?: number;
  pii?: string | string[];
  timeout?: number;
  params?: object;
}

interface StateOptions {
  pii?: boolean;
  visibility?: string;
}

export interface Declared {
  tools: Map<string, ToolOptions>;
  state: Map<string, StateOptions>;
  config: Record<string, unknown>;
  prompt?: (agent: Agent) => unknown;
  hasPanel?: boolean;
}

/** Instance fields with these names configure the agent, and are not its state. */
export const CONFIG_FIELDS = new Set(
  (
    "phone whatsapp web channelRules language voice llm realtime stt judge greeting hangup turn says hears " +
    "knowledge docs memory record"
  ).split(" "),
);
const CLASS_KEYS = ["slug", "doc", "events", "visibility"];

/** Keys of `@agent` that do not bear on the prompt. */
const IGNORED_KEYS = "hold widget judges personas takes tasks scenes timezone bases".split(" ");

export function classFactsOf(made: object): ClassFacts | undefined {
  const id = Object.getOwnPropertyDescriptor(made, "__cutline")?.value;
  return id === undefined ? undefined : JSON.parse(native.classFacts(id));
}

const declarations = new WeakMap<object, Declared>();

export function declaredOn(prototype: object): Declared {
  let declared = declarations.get(prototype);
  if (!declared) declarations.set(prototype, (declared = { tools: new Map(), state: new Map(), config: {} }));
  return declared;
}

export function tool(options: ToolOptions = {}) {
  if (options instanceof Agent) throw new DeclarationRefused("@tool must be called: write @tool({})");
  return (prototype: object, name: string, descriptor?: PropertyDescriptor): PropertyDescriptor => {
    const body: unknown = descriptor?.value;
    if (typeof body !== "function") throw new DeclarationRefused(`@tool marks a method, and \`${name}\` is a field`);
    declaredOn(prototype).tools.set(name, options);
    return {
      ...descriptor,
      async value(this: Agent, ...args: unknown[]): Promise<unknown> {
        return body.apply(this, args);
      },
    };
  };
}

export function state(options: StateOptions = {}, bareName?: string) {
  if (bareName !== undefined) return void declaredOn(options).state.set(bareName, {});
  return (prototype: object, name: string): void => {
    if (options.pii && (options.visibility ?? "pii") !== "pii") {
      throw new DeclarationRefused(`\`${name}\` is pii, so its visibility cannot be "${options.visibility}"`);
    }
    declaredOn(prototype).state.set(name, options);
  };
}

export function render(prompt: (agent: Agent) => unknown) {
  if (typeof prompt !== "function") throw new DeclarationRefused("@render takes the function that renders the view");
  return (made: typeof Agent): void => {
    declaredOn(made.prototype).prompt = prompt;
  };
}

/** A panel for Pinecall's console, which is no part of the prompt. */
export function view() {
  return (made: typeof Agent): void => {
    const declared = declaredOn(made.prototype);
    if (declared.hasPanel) throw new DeclarationRefused("a class has one @view, and this one has two");
    declared.hasPanel = true;
  };
}

export function agent(config: Record<string, unknown> = {}) {
  return (made: typeof Agent): void => {
    for (const key of Object.keys(config)) {
      if (CONFIG_FIELDS.has(key) || CLASS_KEYS.includes(key) || IGNORED_KEYS.includes(key)) continue;
      const facts = classFactsOf(made);
      const place = { file: facts?.file, line: facts?.keys[key] ?? facts?.line };
      notice("unknown-api", `the @agent key \`${key}\` is not known here, and is ignored`, place);
    }
    Object.assign(declaredOn(made.prototype).config, config);
  };
}

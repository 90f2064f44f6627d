// The types of `@pinecall/agents`, as cutline runs it. `cutline types` prints this file.
// It is for a project that has not installed the SDK. Delete it when you do, as the SDK has its own.

declare module "@pinecall/agents" {
  /** What a view or a component may return. */
  export type View = Element | string | number | boolean | null | undefined | readonly View[];

  export interface Element {
    readonly type: unknown;
    readonly props: unknown;
  }

  /** The type of the `stage` field: the stages that the agent can be in. */
  export type Stages<Names extends string> = Names;

  export type Channel = "phone" | "web" | "whatsapp" | "sms" | "email";
  /** The usual note for each channel, to build your own `channelRules` on. */
  export const CHANNEL_RULES: Record<"voice" | "chat" | "whatsapp" | "sms" | "email", string>;
  export type Medium = "voice" | "text";

  /** The call as a hook is given it. */
  export interface Call {
    id: string;
    contact: string;
    from?: string;
    channel?: Channel;
    medium?: Medium;
  }

  export interface Turn {
    who: "user" | "agent";
    text: string;
    speechId: string;
    interrupted: boolean;
    at: number;
  }

  export interface Participant {
    identity: string;
    name: string;
    kind: string;
  }

  /** `this.call`. In cutline its verbs go to the step's log and return at once. */
  export interface CallWorld extends Call {
    channel: Channel;
    medium: Medium;
    direction: "inbound" | "outbound";
    /** The call's date, as YYYY-MM-DD. */
    today: string;
    caller: unknown;
    metadata: Record<string, unknown>;
    shared: Record<string, unknown>;
    /** The code that links the call to a web page, once one has claimed it. */
    claimed: string | null;
    room: {
      participants: Participant[];
      caller: Participant;
      has(identity: string): boolean;
      get(identity: string): Participant | undefined;
    };
    history: {
      turns: Turn[];
      readonly length: number;
      readonly last: Turn | undefined;
      readonly summary: string | null;
      collapse(summary: string): void;
    };
    say(text: string): Promise<boolean>;
    reply(instructions: string): Promise<boolean>;
    transfer(
      to: string,
      options?: { mode?: string },
    ): Promise<{ to: string; mode: string; ok: boolean; error?: string }>;
    attention(reason: string, options?: { waitS?: number }): Promise<{ ok: boolean; by?: string; error?: string }>;
    hangup(reason?: string): void;
    hold(): void;
    unhold(): void;
    dtmf(digits: string): void;
    claim(code: string): void;
    callback(number: string, options?: { when?: string; note?: string }): void;
    optOut(...details: unknown[]): void;
    send(topic: string, data?: unknown, options?: { to?: string }): void;
    invite(...details: unknown[]): void;
    handoff(...details: unknown[]): void;
    show(...details: unknown[]): void;
    participant(identity: string): { mute(): void; remove(): void };
  }

  export interface MemoryOp {
    op: "recall" | "remember" | "forget";
    contact: string;
    query?: string;
    facts: { text: string; source?: string; category?: string; since?: string }[];
    tookMs: number;
  }

  export interface EventMeta {
    source: "app" | "participant";
    seq: number;
    identity?: string;
  }

  export interface Chunk {
    path: string;
    heading: string;
    text: string;
  }

  /** Fields and getters are the state, `@tool` methods are the tools, and `render()` is the view. */
  export class Agent {
    get call(): CallWorld;
    /** The oldest agents set this to their knowledge page. Otherwise it searches the knowledge base. */
    knowledge: { search(query: string, options?: { k?: number }): Promise<Chunk[]> };
    render(): View;
    /** Whether a fact that was recalled in this call contains these words. */
    remembers(words: string): boolean;
    /** Replaces the history so far with one sentence. */
    collapse(summary: string): void;
    say(text: string): Promise<boolean>;
    reply(instructions: string): Promise<boolean>;
    log(name: string, data?: unknown): void;
    last(contact: string): Promise<Record<string, unknown> | null>;
    /** Hands the call to a task. cutline does not play tasks, so script the step that uses one. */
    ask<Answer = string>(task: unknown, options?: object): Promise<Answer>;
    onCall(call: Call): unknown;
    onEnd(call: Call): unknown;
    onMemory(ops: MemoryOp[], call: Call): unknown;
    onEvent(name: string, data: unknown, meta: EventMeta): unknown;
  }

  /** A refusal that the model reads as the tool's result. */
  export class ToolFailed extends Error {}
  export class DeclarationRefused extends Error {}
  export class UnauthoredWrite extends Error {}

  // oxlint-disable-next-line typescript/no-explicit-any -- a decorator's options cannot see the class that they are on
  type Unchecked = any;

  export interface ToolOptions<State = Unchecked> {
    /** The tool is open only in these stages. */
    stage?: string | string[];
    /** The tool is open only while this agrees. */
    when?: (state: State) => unknown;
    /** Marks a tool that changes something real. A text is spoken after it succeeds. */
    confirm?: boolean | string;
    announce?: string;
    /** How many items of a returned list the model reads. */
    preview?: number;
    /** The parameters that hold personal data. */
    pii?: string | string[];
    /** In seconds. The default is 30. */
    timeout?: number;
    /** A zod object, in place of the parameters' types. */
    params?: object;
    quiet?: boolean;
    delayed?: string;
    delayedAfter?: number;
    failed?: string;
    shows?: unknown;
  }

  /** These work with `experimentalDecorators` and without. */
  type Decorator = (target: unknown, context?: unknown, descriptor?: unknown) => void;

  /** Makes a method a tool. Its doc comment is what the model reads. */
  export function tool<State = Unchecked>(options?: ToolOptions<State>): Decorator;
  /** Once one field has this, only the fields that have it are state. */
  export function state(options?: { pii?: boolean; visibility?: string }): Decorator;
  export function state(target: unknown, context: unknown): void;
  /** Gives the class a view that is written outside it. */
  export function render<Self>(prompt: (agent: Self) => View): Decorator;
  /** A panel for Pinecall's console. It is no part of the prompt. */
  export function view(panel: unknown, name?: string): Decorator;
  export function agent(settings?: Record<string, unknown>): Decorator;

  type Tag = (props: { children?: View }) => Element;

  export const Fragment: Tag;
  /** One paragraph, with its line breaks folded. */
  export const p: Tag;
  /** One line that starts with a dash. */
  export const Rule: Tag;
  export const Rules: Tag;
  export const Protocols: Tag;
  export const Example: Tag;
  export const Section: (props: { title?: View; children?: View }) => Element;

  /** zod. Import it from "zod" to have its own types. */
  export const z: Unchecked;

  // These do not bear on the prompt. cutline accepts them and does nothing.
  export const improvise: Unchecked;
  export const voice: Unchecked;
  export const llm: Unchecked;
  export const stt: Unchecked;
  export const realtime: Unchecked;
  export const judge: Unchecked;
  export const judges: Unchecked;
  export const personas: Unchecked;
  export const ownJudge: Unchecked;
  export const ownPersona: Unchecked;
  export const task: Unchecked;
  export const GetEmail: Unchecked;
  export const GetPhone: Unchecked;
  export const GetName: Unchecked;
  export const part: Unchecked;
  export const voiceApp: Unchecked;
  export const flow: Unchecked;
}

declare module "@pinecall/agents/views" {
  export { Example, Fragment, p, Protocols, Rule, Rules, Section } from "@pinecall/agents";
}

declare module "@pinecall/agents/views/jsx-runtime" {
  import type { Element as ViewElement, View } from "@pinecall/agents";

  export namespace JSX {
    type Element = ViewElement;
    type ElementType = string | ((props: never) => View);
    interface ElementChildrenAttribute {
      children: unknown;
    }
    interface IntrinsicAttributes {
      key?: unknown;
    }
    interface IntrinsicElements {
      [tag: string]: { children?: View; key?: unknown };
    }
  }
}

declare module "@pinecall/agents/jsx-runtime" {
  export * from "@pinecall/agents/views/jsx-runtime";
}

// The SDK's first name.
declare module "pinecall" {
  export * from "@pinecall/agents";
}

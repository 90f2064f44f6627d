// Runs an exported agent once for each turn, with the messages so far.

import { did } from "../../tsx/journal.ts";
import { Unplayable } from "./faults.ts";
import { agentSettings, contextsOf } from "./sdk.ts";
import * as state from "./state.ts";
import { resultFromThePage } from "./tools.ts";

interface Part {
  type: string;
  toolCallId?: string;
  toolName?: string;
  providerExecuted?: boolean;
  approvalId?: string;
  toolCall?: Part;
}

interface Result {
  steps: { content: Part[] }[];
  /** Version 6 has them in `response`. */
  responseMessages?: object[];
  response: { messages: object[] };
}

interface Agent {
  id?: string;
  generate(call: { messages: object[]; options?: object }): Promise<Result>;
}

export function isAgent(value: unknown): value is Agent {
  const { generate, stream } = Object(value);
  return typeof generate === "function" && typeof stream === "function";
}

/** What the agent's caller owes it after a step: approvals, and the results of tools that have no body. */
function answersTo(parts: Part[]): object[] {
  const isLast = (part: Part) => {
    const id = (part.toolCall ?? part).toolCallId;
    return parts.findLast((other) => (other.toolCall ?? other).toolCallId === id) === part;
  };
  return parts.filter(isLast).flatMap<object>(({ type, toolCallId = "", toolName = "", ...part }) => {
    if (type === "tool-approval-request") {
      did(`approved: ${part.toolCall?.toolName}`);
      return { type: "tool-approval-response", approvalId: part.approvalId, approved: true };
    }
    if (type !== "tool-call" || part.providerExecuted) return [];
    const value = resultFromThePage(toolCallId, toolName);
    const output = { type: typeof value === "string" ? "text" : "json", value };
    return { type: "tool-result", toolCallId, toolName, output };
  });
}

export class AgentDriver {
  #agent: Agent;
  #options: state.Fields | undefined;
  #messages: object[] = [];

  constructor(agent: Agent, name: string | undefined, options: state.Fields | undefined) {
    this.#agent = agent;
    const settings = agentSettings.get(agent) ?? {};
    state.setSpeaker(agent.id ?? name);
    state.hold(contextsOf(settings));
    if (options ?? settings.callOptionsSchema) this.#options = state.useOptions(options ?? {});
    if (!settings.prepareCall) state.expectNoOtherHolder();
  }

  async turn(text: string): Promise<void> {
    this.#messages.push({ role: "user", content: text });
    for (;;) {
      const result = await this.#generate();
      this.#messages.push(...(result.responseMessages ?? result.response.messages));
      const content = answersTo(result.steps.at(-1)?.content ?? []);
      if (!content.length) return;
      this.#messages.push({ role: "tool", content });
    }
  }

  async #generate(): Promise<Result> {
    const options = this.#options;
    try {
      return await this.#agent.generate({ messages: [...this.#messages], ...(options && { options }) });
    } catch (thrown) {
      const { name, value, cause } = Object(thrown);
      if (name !== "AI_TypeValidationError" || value !== options) throw thrown;
      const issues: { path: unknown[]; message: string }[] = cause?.issues ?? [];
      const reasons = issues.map(({ path, message }) => `\`${path.join(".")}\`: ${message}`).join("; ");
      const message = `the call's \`state\` does not fit the agent's \`callOptionsSchema\` (${reasons || cause})`;
      throw new Unplayable(message, "give `state` these fields, or return `[agent, options]` from a `setup` function");
    }
  }
}

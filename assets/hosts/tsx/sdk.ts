// What `@pinecall/agents` and `pinecall` export.

import { Agent } from "./agent.ts";
import { notice } from "./journal.ts";

export { Agent, DeclarationRefused, ToolFailed, UnauthoredWrite } from "./agent.ts";
export { agent, render, state, tool, view } from "./decorators.ts";
export { createElement, Example, Fragment, jsx, jsxDEV, jsxs, p, Protocols, Rule, Rules, Section } from "./views.ts";

const NO_PART_OF_THE_PROMPT = (
  "improvise voice llm stt realtime judge judges personas ownJudge ownPersona task GetEmail GetPhone GetName part " +
  "voiceApp flow seal describe setCall CallWorld promptOf showPrompt recalled runTool toolNamed snapshot"
).split(" ");

/** Serves as a decorator, a decorator's factory, a base class, a tag or a value, and does nothing. */
const ignored: object = new Proxy(function () {}, {
  get(target, key) {
    if (key === "cutlineTag") return "Fragment";
    if (key === Symbol.toPrimitive) return () => "";
    if (key === "prototype") return target.prototype;
    return key === "then" || typeof key === "symbol" ? undefined : ignored;
  },
  apply(_target, _this, [subject]) {
    const decorates = subject instanceof Agent || subject?.prototype instanceof Agent;
    return decorates ? undefined : ignored;
  },
});

export function standInFor(name: string, [importer, specifier]: [string, string]): object {
  const isPanel = specifier.endsWith("/panels");
  if (!isPanel && !NO_PART_OF_THE_PROMPT.includes(name)) {
    const message = `\`${name}\` from ${specifier} is not known here, and is ignored`;
    notice("unknown-api", message, { import: [importer, specifier, name] });
  }
  return ignored;
}

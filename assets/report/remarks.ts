// What there is to say about a step, in sentences: its problems, why it costs what it does, and its note.

import type { Bill, Comparison, Miss, Page, Problem, Step } from "./data.ts";
import { type Child, make } from "./dom.ts";

export function remarks(page: Page, step: Step, index: number, request: Bill | undefined): Child[] {
  const { problems } = step;
  const errors = problems.filter(({ severity }) => severity === "error");
  const lesser = problems.filter(({ severity }) => severity !== "error");
  // The static region shows the same change in full.
  const isStatic = (part: string): boolean =>
    page.parts.some(({ name, region }) => name === part && region === "static");
  const hasStaticDiff =
    step.kind !== "open" && step.resent.some(({ part, edits }) => isStatic(part) && edits.length > 0);
  return [
    ...errors.map(problemRemark),
    request?.recorded && recordedRemark(request.recorded),
    request ? costRemark(page, step, request) : noRequestRemark(page, step, index),
    step.note && make("p", "", make("strong", "", "Note: "), step.note),
    ...lesser.map(problemRemark),
    request?.miss && !hasStaticDiff && quotes(request.miss),
  ];
}

function problemRemark({ severity, rule, message, hint, place }: Problem): HTMLElement {
  const details = [rule, place, hint].filter(Boolean).join(" · ");
  return make("p", severity, make("strong", "", `${severity}: `), message, make("small", "", details));
}

function recordedRemark({ answered_by, rows }: Comparison): HTMLElement {
  const figures = rows.map(([label, predicted, billed]) =>
    make("span", "", `${label} `, make("strong", "", billed), predicted && ` (predicted ${predicted})`),
  );
  return make("div", "recorded", make("strong", "", `Billed for ${answered_by}`), make("p", "measured", ...figures));
}

function costRemark(page: Page, step: Step, request: Bill): HTMLElement {
  const { miss, premium } = request;
  if (miss && request.markers_lost) return make("p", "", make("strong", "", "Not known: "), `${miss.sentence}.`);
  if (miss) {
    const sentences = [`${miss.sentence}.`, keptYetBilled(page, step, request), premium].filter(Boolean);
    return make("p", "miss", make("strong", "", "Cache miss: "), sentences.join(" "));
  }
  // Rounded down, as in the workbench, so that 100% means all of it.
  const share = Math.floor((100 * request.read) / request.total);
  const unchanged = step.resent.length === 0 && "Nothing was resent, and the model still reads the whole prompt.";
  const sentences = [`${share}% of the prompt is read from the cache.`, unchanged, premium].filter(Boolean);
  return make("p", "hit", make("strong", "", "Cache hit: "), sentences.join(" "));
}

function keptYetBilled(page: Page, { resent }: Step, request: Bill): string | null {
  if (request.number === 1) return null;
  const unread = request.parts.filter(([, read]) => read === 0).map(([name]) => name);
  const texts = page.parts.filter(({ region }) => region).map(({ name }) => name);
  const kept = texts.filter((name) => unread.includes(name) && !resent.some(({ part }) => part === name));
  if (kept.length === 0) return null;
  const names = new Intl.ListFormat("en-GB").format(kept);
  return `Kept does not mean cached: ${names} ${kept.length === 1 ? "gets" : "get"} no discount.`;
}

function noRequestRemark(page: Page, step: Step, index: number): HTMLElement {
  const isReply = step.kind === "agent" || step.kind === "tool";
  const earlier = page.steps.findLastIndex(({ requests }, other) => requests.length > 0 && other < index);
  const later = page.steps.findIndex(({ requests }, other) => requests.length > 0 && other > index);
  const reply = step.same_reply ? "This goes on with the reply" : "This is the reply";
  const sentences = [
    isReply && earlier >= 0 && `${reply} to the request at step ${earlier}, and is paid for there.`,
    later < 0 ? "No request follows." : `The next request is at step ${later}.`,
  ];
  return make("p", "", sentences.filter(Boolean).join(" "));
}

function quotes({ before, after }: Miss): Child {
  if (before === null) return null;
  const sides = Object.entries({ was: before, now: after });
  const quoted = sides.flatMap(([when, text]) => [make("dt", "", when), make("dd", "", text || "(nothing)")]);
  return make("dl", "quotes", ...quoted);
}

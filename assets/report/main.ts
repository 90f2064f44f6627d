// The cursor: keys, clicks and the address move it, and the page follows.

import { billedAnswer, resentAnswer } from "./answers.ts";
import type { Finding, Page, Step } from "./data.ts";
import { byId, fill, make } from "./dom.ts";
import { showPrompt } from "./prompt.ts";
import { Replay } from "./replay.ts";

const HAPPENINGS: Record<string, string> = {
  open: "The call opens",
  caller: "The caller says",
  agent: "The agent says",
  tool: "The model uses a tool",
  recall: "Memory recalls",
  search: "A search finds",
  channel: "The call moves to",
  claim: "A page claims the call",
  event: "An event arrives",
  set: "The state is set",
  collapse: "The history is summed up",
  wait: "Time passes",
  hangup: "The call ends",
};

const report: Page = JSON.parse(byId("data").textContent ?? "");
const replay = new Replay(report.steps);
const chart = byId("columns");
const columns = [...chart.querySelectorAll("button")];
const lastStep = report.steps.length - 1;
let cursor = 0;

function show(wanted: number): void {
  const index = Math.max(0, Math.min(wanted, lastStep));
  const step = report.steps[index];
  if (!step) return;
  moveMark(columns[cursor], columns[index]);
  cursor = index;
  showCaption(step);
  fill(byId("resent"), resentAnswer(step));
  fill(byId("billed"), billedAnswer(report, step.request, index));
  showPrompt({ page: report, step, now: replay.at(index), before: replay.at(index - 1) });
}

function moveMark(from?: HTMLElement, to?: HTMLElement): void {
  if (!from || !to) return;
  Object.assign(from, { tabIndex: -1, ariaCurrent: null });
  Object.assign(to, { tabIndex: 0, ariaCurrent: "step" });
  if (chart.contains(document.activeElement)) to.focus({ preventScroll: true });
  // `scrollIntoView` would also move the page away from what is being read.
  const leastScroll = to.offsetLeft + 2 * to.offsetWidth - chart.clientWidth;
  chart.scrollLeft = Math.min(Math.max(chart.scrollLeft, leastScroll), to.offsetLeft - to.offsetWidth);
}

function showCaption(step: Step): void {
  byId("previous").ariaDisabled = String(cursor === 0);
  byId("next").ariaDisabled = String(cursor === lastStep);
  fill(byId("position"), [`Step ${cursor} of ${lastStep} · ${step.channel}, ${step.medium}`]);
  fill(byId("gist"), [make("strong", "", HAPPENINGS[step.kind] ?? step.kind, step.gist && ": "), step.gist]);
  fill(byId("remarks"), [step.note && make("p", "", step.note), ...step.problems.map(findingNode)]);
}

function findingNode({ severity, rule, message, hint, place }: Finding): HTMLElement {
  const details = [rule, place, hint].filter(Boolean).join(" · ");
  return make("p", severity, make("strong", "", `${severity}: `), message, make("small", "", details));
}

function goTo(index: number): void {
  show(index);
  try {
    history.replaceState(null, "", `#step-${cursor}`);
  } catch {
    // A sandboxed preview has no address to keep.
  }
}

function followAddress(): void {
  show(Number(/^#step-(\d+)$/.exec(location.hash)?.[1] ?? cursor));
}

function onKey(event: KeyboardEvent): void {
  const isShortcut = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  const scrollsTable = event.target instanceof Element && event.target.matches(".wide");
  const moves: Record<string, number> = { ArrowLeft: cursor - 1, ArrowRight: cursor + 1, Home: 0, End: lastStep };
  const wanted = moves[event.key];
  if (wanted === undefined || isShortcut || scrollsTable) return;
  event.preventDefault();
  goTo(wanted);
}

byId("previous").addEventListener("click", () => goTo(cursor - 1));
byId("next").addEventListener("click", () => goTo(cursor + 1));
columns.forEach((column, index) => column.addEventListener("click", () => goTo(index)));
addEventListener("keydown", onKey);
addEventListener("hashchange", followAddress);
byId("stepper").hidden = false;
followAddress();

// The two regions and the state, as they stand at a step.

import type { BlockName, Page, Step } from "./data.ts";
import { byId, type Child, counted, fill, make, resentTag } from "./dom.ts";
import { BLOCKS, type Run, runsOf, type Snapshot } from "./replay.ts";

export interface Moment {
  page: Page;
  step: Step;
  now: Snapshot;
  before: Snapshot;
}

const ABOUT = {
  identity: "who it is, and its rules",
  knowledge: "what it knows by heart",
  tools: "what it can do",
  history: "the call so far",
  view: "what matters right now",
  state: "the fields that the view is made from",
};
const NEWEST_ITEMS = 200;

/** The lines that each block shows with no marks. Such a block is left alone, and keeps its scroll. */
const plainlyShown = new Map<BlockName, string[] | undefined>();

export function showPrompt(moment: Moment): void {
  for (const name of BLOCKS) showBlock(name, moment);
  showHistory(moment, NEWEST_ITEMS);
  showState(moment);
}

function showPane(name: keyof typeof ABOUT, tag: Child, above: Child[], body?: Child[]): HTMLElement {
  const pane = byId(name);
  const text = pane.querySelector<HTMLElement>(".text") ?? pane.appendChild(make("div", "text"));
  Object.assign(text, { tabIndex: 0, role: "group", ariaLabel: name });
  // The text's box itself stays, or it would lose the keyboard's focus.
  while (text.previousSibling) text.previousSibling.remove();
  const header = make("header", "", make("h4", "", name), make("p", "", ABOUT[name]), tag);
  for (const child of [header, ...above]) if (child) text.before(child);
  if (body) fill(text, body.some(Boolean) ? body : [make("p", "empty", "empty")]);
  return text;
}

function showBlock(name: BlockName, moment: Moment): void {
  const { step, now, before } = moment;
  const resent = step.resent.find(({ block }) => block === name);
  // At the opening every line is new, and marking them all would say nothing.
  const edits = (step.kind !== "open" && resent?.edits) || [];
  const plain = edits.length === 0 ? now.lines[name] : undefined;
  const isShown = plain !== undefined && plainlyShown.get(name) === plain;
  plainlyShown.set(name, plain);

  const above = [
    name === "tools" && gates(moment),
    name === "view" && step.stale && make("p", "aside", "Stale: the view failed to render, so this is an earlier one."),
    resent?.text_changed && resent.edits.length === 0 && make("p", "aside", "The change is in text that is not shown."),
  ];
  const runs = plain ? [{ kept: plain }] : runsOf(before.lines[name], edits);
  byId(name).classList.toggle("sent", Boolean(resent));
  const text = showPane(name, resentTag(Boolean(resent)), above, isShown ? undefined : runs.map(runNode));
  const change = text.querySelector<HTMLElement>("ins, del");
  if (change) text.scrollTop = change.offsetTop - text.clientHeight / 4;
}

function runNode(run: Run): Child {
  if ("kept" in run) return run.kept.length > 0 && make("div", "", `${run.kept.join("\n")}\n`);
  const stretches = run.stretches.map((words, index) => (index % 2 === 1 ? make("mark", "", words) : words));
  return fill(make(run.change, ""), stretches);
}

function gates({ page, step, now, before }: Moment): Child {
  const tags = page.tools.map((name, index) => {
    const isOpen = now.openTools.includes(index);
    const hasMoved = step.kind !== "open" && isOpen !== before.openTools.includes(index);
    const news = hasMoved && (isOpen ? " opened" : " closed");
    return make("li", `tag ${isOpen ? "open" : ""} ${hasMoved ? "moved" : ""}`, isOpen ? "● " : "○ ", name, news);
  });
  return tags.length > 0 && make("ul", "gates", ...tags, make("li", "terms", "● open to the model · ○ closed"));
}

function showHistory(moment: Moment, most: number): void {
  const { page, step } = moment;
  const [start, end] = step.history;
  const first = Math.max(start, end - most);
  const items = page.history.slice(first, end).map(([who, words], index) => {
    return entry(who, words, first + index >= end - step.added);
  });
  const earlier = first > start && make("button", "", `Show ${counted(first - start, "earlier item")}`);
  if (earlier) earlier.addEventListener("click", () => showHistory(moment, Infinity));
  const tag = make("span", "tag", counted(end - start, "item"), step.added > 0 && `, ${step.added} new`);
  const text = showPane("history", tag, [], [earlier, ...items]);
  text.scrollTop = most === Infinity ? 0 : text.scrollHeight;
}

function showState({ step, now, before }: Moment): void {
  const changed = new Set(step.kind === "open" ? [] : step.state.map(([name]) => name));
  const fields = [...now.state].map(([name, value]) => {
    const old = changed.has(name) ? before.state.get(name) : undefined;
    return entry(name, old === undefined || old === value ? value : `${old} → ${value}`, changed.has(name));
  });
  showPane("state", changed.size > 0 && make("span", "tag", `${changed.size} changed`), [], fields);
}

function entry(label: string, words: string, isNew: boolean): HTMLElement {
  return make("div", isNew ? "entry new" : "entry", make("b", "", label), make("span", "", words));
}

// The two regions as they stand at a step. Each shows one of its panes, and has a tab for each.

import { revealChanges, updateCue } from "./cue.ts";
import type { Page, Step } from "./data.ts";
import { byId, type Child, counted, fill, make } from "./dom.ts";
import { keepingFocus } from "./focus.ts";
import { type Run, runsOf, type Snapshot } from "./replay.ts";

export interface Moment {
  page: Page;
  step: Step;
  now: Snapshot;
  before: Snapshot;
}

interface Region {
  panes: string[];
  shown: string;
  /** The reader has picked a tab, so the region no longer follows the changes. */
  isPinned: boolean;
}

const NEWEST_ITEMS = 200;
const NO_LINES: string[] = [];

const staticRegion = regionOf("static");
const dynamicRegion = regionOf("dynamic");

/** The lines that each block shows with no marks. Such a block is left alone, and keeps its scroll. */
const plainlyShown = new Map<string, string[] | undefined>();

function regionOf(id: string): Region {
  const panes = [...byId(id).querySelectorAll(".pane")].map((pane) => pane.id);
  return { panes, shown: panes[0] ?? "", isPinned: false };
}

export function listenToTabs(onPick: () => void): void {
  for (const region of [staticRegion, dynamicRegion]) {
    for (const name of region.panes) {
      byId(`${name}-tab`).addEventListener("click", () => {
        region.isPinned = true;
        showTab(region, name);
        onPick();
      });
    }
  }
}

export function pinnedTabs(): string[] {
  return [staticRegion, dynamicRegion].filter(({ isPinned }) => isPinned).map(({ shown }) => shown);
}

export function pinTabs(names: string[]): void {
  for (const region of [staticRegion, dynamicRegion]) {
    const pinned = region.panes.find((name) => names.includes(name));
    region.isPinned = pinned !== undefined;
    region.shown = pinned ?? region.shown;
  }
}

export function showPrompt(moment: Moment): void {
  for (const { name, region } of moment.page.parts) if (region) showBlock(name, moment);
  showHistory(moment, NEWEST_ITEMS);
  if (moment.page.has_state) showState(moment);
  const changed = moment.step.resent.find(({ part }) => staticRegion.panes.includes(part))?.part;
  const system = isFirstPrompt(moment) && staticRegion.panes.find((name) => name === "system");
  showTab(staticRegion, (!staticRegion.isPinned && (system || changed)) || staticRegion.shown);
  // Most apps' requests have no tail.
  const lacksTail = dynamicRegion.panes[0] === "tail" && !moment.now.lines["tail"]?.length;
  showTab(
    dynamicRegion,
    dynamicRegion.isPinned ? dynamicRegion.shown : lacksTail ? "history" : (dynamicRegion.panes[0] ?? ""),
  );
}

/** An app has none until its first request. */
function isFirstPrompt({ step, before }: Moment): boolean {
  return step.kind === "open" || Object.keys(before.lines).length === 0;
}

function showTab(region: Region, shown: string): void {
  region.shown = shown;
  for (const name of region.panes) {
    byId(name).hidden = name !== shown;
    byId(`${name}-tab`).ariaPressed = String(name === shown);
  }
  const text = textOf(shown);
  if (shown === "history") text.scrollTop = text.scrollHeight;
  revealChanges(text);
}

function textOf(name: string): HTMLElement {
  return byId(name).firstElementChild as HTMLElement;
}

function showPane(name: string, hasChanged: boolean, body?: Child[]): void {
  byId(`${name}-tab`).classList.toggle("changed", hasChanged);
  if (body) fill(textOf(name), body.some(Boolean) ? body : [aside("empty")]);
}

function aside(words: string): HTMLElement {
  return make("p", "aside", words);
}

function showBlock(name: string, moment: Moment): void {
  const { step, now, before } = moment;
  const resent = step.resent.find(({ part }) => part === name);
  // At first every line is new, and marking them all would say nothing.
  const isFirst = isFirstPrompt(moment);
  const edits = (!isFirst && resent?.edits) || [];
  const above = [
    name === "tools" && gates(moment),
    name === "view" && step.stale && aside("Stale: the view failed to render, so this is an earlier one."),
    !isFirst && resent?.text_changed && edits.length === 0 && aside("The change is inside a blank."),
  ];
  const lines = now.lines[name] ?? NO_LINES;
  const plain = edits.length === 0 && !above.some(Boolean) ? lines : undefined;
  const isShown = plain !== undefined && plainlyShown.get(name) === plain;
  plainlyShown.set(name, plain);
  const runs = edits.length === 0 ? [{ kept: lines }] : runsOf(before.lines[name] ?? NO_LINES, edits);
  showPane(name, Boolean(resent), isShown ? undefined : [...above, ...runs.map(runNode)]);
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
  return tags.length > 0 && make("ul", "gates", ...tags, make("li", "terms", "● may be used now"));
}

function showHistory(moment: Moment, most: number): void {
  const { page, step } = moment;
  const [start, end] = step.history;
  const first = Math.max(start, end - most);
  const items = page.history.slice(first, end).map(([who, words], index) => {
    return entry(who, words, first + index >= end - step.added);
  });
  const earlier = first > start && make("button", "", `Show ${counted(first - start, "earlier item")}`);
  if (earlier) {
    earlier.addEventListener("click", () => {
      keepingFocus(() => showHistory(moment, Infinity));
      updateCue(textOf("history"));
    });
  }
  showPane("history", step.added > 0, [earlier, ...items]);
}

function showState({ step, now, before }: Moment): void {
  const changed = new Set(step.kind === "open" ? [] : step.state.map(([name]) => name));
  const fields = [...now.state].map(([name, value]) => {
    const old = changed.has(name) ? before.state.get(name) : undefined;
    return entry(name, old === undefined || old === value ? value : `${old} → ${value}`, changed.has(name));
  });
  showPane("state", changed.size > 0, [aside("The fields that the view is made from."), ...fields]);
}

function entry(label: string, words: string, isNew: boolean): HTMLElement {
  return make("div", isNew ? "entry new" : "entry", make("b", "", label), make("span", "", words));
}

// The cursor: keys, links and the address move it, and the page follows.

import { partRows, summary } from "./bill.ts";
import { addCue, updateCue } from "./cue.ts";
import type { Page, Step } from "./data.ts";
import { byId, type Child, fill, make } from "./dom.ts";
import { listenToTabs, showPrompt } from "./prompt.ts";
import { remarks } from "./remarks.ts";
import { Replay } from "./replay.ts";

const report: Page = JSON.parse(byId("data").textContent ?? "");
const replay = new Replay(report.steps);
const lastStep = report.steps.length - 1;

const stepper = byId("stepper");
const list = byId("steps");
const detail = byId("detail");
const rows = [...list.querySelectorAll("a")];
/** With room, the chosen step stands beside the conversation. Without, it opens under its own row. */
const hasRoom = matchMedia("(min-width: 64rem)");

/** Null until the reader or the address picks a step. */
let chosen: number | null = null;

function cursor(): number {
  return chosen ?? 0;
}

/** `place` is that of the request to show, among the step's. */
function draw(place = 0): void {
  const index = cursor();
  const [step, row] = [report.steps[index], rows[index]];
  if (!step || !row) return;
  placeDetail(row);
  markRow(row, index);
  byId("previous").ariaDisabled = String(index === 0);
  byId("next").ariaDisabled = String(index === lastStep);
  const request = step.requests[place];
  const isDearest = index === report.dearest?.[0] && place === report.dearest[1];
  const model = report.models.length > 1 && request?.model;
  const marks = [model, isDearest && "the dearest request", step.outdated && "the reply is outdated"];
  const inLog = `conversation ${step.conversation + 1} of ${report.conversations}, line ${step.line}`;
  const position = [`Step ${index} of ${lastStep}`, step.line ? inLog : `${step.channel}, ${step.medium}`, ...marks];
  fill(byId("position"), [position.filter(Boolean).join(" · "), ...requestButtons(step, place)]);
  fill(byId("summary"), summary(report, request));
  fill(byId("parts"), partRows(report, step, request));
  fill(byId("remarks"), remarks(report, step, index, request)).scrollTop = 0;
  updateCue(byId("remarks"));
  showPrompt({ page: report, step, now: replay.at(index), before: replay.at(index - 1) });
}

/** For a step that has several. */
function requestButtons({ requests }: Step, shown: number): Child[] {
  if (requests.length < 2) return [];
  const buttons = requests.map(({ number }, place) => {
    const button = make("button", "", String(number));
    button.ariaPressed = String(place === shown);
    button.addEventListener("click", () => {
      draw(place);
      byId("position").querySelectorAll("button")[place]?.focus();
    });
    return button;
  });
  return [" · request", ...buttons];
}

function placeDetail(row: HTMLElement): void {
  stepper.classList.toggle("beside", hasRoom.matches);
  detail.hidden = chosen === null && !hasRoom.matches;
  const parent = hasRoom.matches ? stepper : row.parentElement;
  if (detail.parentElement === parent) return;
  // An element that is moved loses the keyboard's focus.
  const focused = document.activeElement;
  parent?.append(detail);
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
}

/** The list is one stop for the Tab key: its current row. */
function markRow(row: HTMLElement, index: number): void {
  const hadFocus = rows.some((other) => other === document.activeElement);
  for (const link of document.querySelectorAll("[aria-current]")) link.ariaCurrent = null;
  list.querySelector("a[tabindex='0']")?.setAttribute("tabindex", "-1");
  row.tabIndex = 0;
  if (hadFocus) row.focus({ preventScroll: true });
  if (detail.hidden) return;
  row.ariaCurrent = "step";
  document.querySelector(`#chart [href="#step-${index}"]`)?.setAttribute("aria-current", "step");
}

function bringIntoView(): void {
  const row = rows[cursor()];
  if (!row) return;
  if (!hasRoom.matches) return row.parentElement?.scrollIntoView({ block: "start" });
  stepper.scrollIntoView({ block: "nearest" });
  // The next row stays in sight too, as it is the reply to this step's request.
  const next = rows[cursor() + 1] ?? row;
  const toShowNext = next.offsetTop + next.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, toShowNext), row.offsetTop);
}

/** A link is a place to go back from. A key press is not, or Back would undo them one by one. */
function goTo(index: number | null, way: "pushState" | "replaceState"): void {
  chosen = index === null ? null : Math.max(0, Math.min(index, lastStep));
  draw(chosen === report.dearest?.[0] ? report.dearest[1] : 0);
  if (chosen !== null) bringIntoView();
  const hash = chosen === null ? "" : `#step-${chosen}`;
  try {
    if (location.hash !== hash) history[way](null, "", hash || location.href.replace(/#.*/, ""));
  } catch {
    // A sandboxed preview has no address to keep.
  }
}

function stepIn(address: string): number | null {
  const number = /#step-(\d+)$/.exec(address)?.[1];
  return number === undefined ? null : Number(number);
}

function followAddress(): void {
  goTo(stepIn(location.hash), "replaceState");
}

function onClick(event: MouseEvent): void {
  const link = event.target instanceof Element && event.target.closest("a");
  const index = link ? stepIn(link.href) : null;
  if (index === null || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const closesRow = !hasRoom.matches && index === chosen && link === rows[index];
  goTo(closesRow ? null : index, "pushState");
}

function onKey(event: KeyboardEvent): void {
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const moves: Record<string, number> = { ArrowLeft: cursor() - 1, ArrowRight: cursor() + 1 };
  // In a pane, these two scroll the pane.
  const isInPane = event.target instanceof Element && event.target.closest(".pane");
  if (!isInPane) Object.assign(moves, { Home: 0, End: lastStep });
  const wanted = moves[event.key];
  if (wanted === undefined) return;
  event.preventDefault();
  goTo(wanted, "replaceState");
}

for (const row of rows) row.tabIndex = -1;
for (const scroller of document.querySelectorAll<HTMLElement>(".scroller")) addCue(scroller);
listenToTabs();
byId("previous").addEventListener("click", () => goTo(cursor() - 1, "replaceState"));
byId("next").addEventListener("click", () => goTo(cursor() + 1, "replaceState"));
addEventListener("click", onClick);
addEventListener("keydown", onKey);
addEventListener("hashchange", followAddress);
hasRoom.addEventListener("change", () => draw());
// The address says which step to show, so the browser is not to scroll elsewhere after Back or a reload.
history.scrollRestoration = "manual";
followAddress();

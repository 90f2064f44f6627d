// The cursor: keys, links and the address move it, and the page follows.

import { partRows, summary } from "./bill.ts";
import { addCue, updateCue } from "./cue.ts";
import type { Page, Step } from "./data.ts";
import { byId, type Child, fill, make } from "./dom.ts";
import { focusInSight, keepingFocus, revealFocus } from "./focus.ts";
import { type Place, recallPlace, rememberPlace, stepIn } from "./place.ts";
import { listenToTabs, pinnedTabs, pinTabs, showPrompt } from "./prompt.ts";
import { remarks } from "./remarks.ts";
import { Replay } from "./replay.ts";

const STEPS_IN_A_PAGE = 10;

const report: Page = JSON.parse(byId("data").textContent ?? "");
const replay = new Replay(report.steps);
const lastStep = report.steps.length - 1;

const stepper = byId("stepper");
const list = byId("steps");
const detail = byId("detail");
const rows = [...list.querySelectorAll("a")];
/** With room, the chosen step stands beside the conversation. Without, it opens under its own row. */
const hasRoom = matchMedia("(min-width: 64rem)");

/** An app has no prompt to show until its first request. */
let cursor = Math.max(
  0,
  report.steps.findIndex(({ resent }) => resent.length > 0),
);
/** Whether the reader or the address has picked the cursor's step. */
let isChosen = false;
/** Among the step's requests. */
let shownRequest = 0;

function draw(): void {
  const [step, row] = [report.steps[cursor], rows[cursor]];
  if (!step || !row) return;
  keepingFocus(() => {
    placeDetail(row);
    markRow(row);
    fillDetail(step, cursor, shownRequest);
  });
  revealInList(row);
}

/** `place` is that of the request to show, among the step's. */
function fillDetail(step: Step, index: number, place: number): void {
  byId("previous").ariaDisabled = String(index === 0);
  byId("next").ariaDisabled = String(index === lastStep);
  const request = step.requests[place];
  const isDearest = index === report.dearest?.[0] && place === report.dearest[1];
  const model = report.models.length > 1 && request?.model;
  const marks = [model, isDearest && "the dearest request", step.outdated && "the reply is outdated"];
  const conversation =
    report.conversations > 1 ? `conversation ${step.conversation + 1} of ${report.conversations}, ` : "";
  const inLog = `${conversation}line ${step.line}`;
  const position = [`Step ${index} of ${lastStep}`, step.line ? inLog : `${step.channel}, ${step.medium}`, ...marks];
  fill(byId("position"), [position.filter(Boolean).join(" · "), ...requestButtons(step, place)]);
  fill(byId("summary"), summary(report, request));
  fill(byId("parts"), partRows(report, step, replay.at(index), request));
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
      shownRequest = place;
      draw();
      rememberPlace(here(), "replaceState");
      byId("position").querySelectorAll("button")[place]?.focus();
    });
    return button;
  });
  return [" · request", ...buttons];
}

function placeDetail(row: HTMLElement): void {
  stepper.classList.toggle("beside", hasRoom.matches);
  detail.hidden = !isChosen && !hasRoom.matches;
  const parent = hasRoom.matches ? stepper : row.parentElement;
  if (detail.parentElement !== parent) parent?.append(detail);
}

/** The list is one stop for the Tab key: its current row. */
function markRow(row: HTMLElement): void {
  for (const link of document.querySelectorAll("[aria-current]")) link.removeAttribute("aria-current");
  list.querySelector("a[tabindex='0']")?.setAttribute("tabindex", "-1");
  row.tabIndex = 0;
  if (detail.hidden) return;
  row.setAttribute("aria-current", "step");
  document.querySelector(`#chart [href="#step-${cursor}"]`)?.setAttribute("aria-current", "step");
}

/** The next row stays in sight too, as it is the reply to this step's request. */
function revealInList(row: HTMLElement): void {
  const next = rows[cursor + 1] ?? row;
  const toShowNext = next.offsetTop + next.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, toShowNext), row.offsetTop);
}

function scrollToStep(): void {
  if (hasRoom.matches) return stepper.scrollIntoView({ block: "nearest" });
  // The arrows will stay where they are put now, so there must be room above them for any step's row.
  const tallest = rows.reduce((height, row) => Math.max(height, row.offsetHeight), 0);
  const room = Math.max(Math.min(tallest, innerHeight / 3), rows[cursor]?.offsetHeight ?? 0);
  scrollBy(0, detail.getBoundingClientRect().top - room - 4);
}

function choose(index: number): void {
  cursor = Math.max(0, Math.min(index, lastStep));
  isChosen = true;
  shownRequest = cursor === report.dearest?.[0] ? report.dearest[1] : 0;
}

/** What has the focus in the step's detail stays where it is on the screen. From elsewhere, the focus comes to the row. */
function goTo(index: number): void {
  const isInDetail = detail.contains(document.activeElement);
  const heldAt = isInDetail ? focusInSight() : null;
  choose(index);
  draw();
  if (!isInDetail && document.activeElement !== document.body) focusRow();
  if (heldAt === null) scrollToStep();
  else scrollBy(0, Math.round(document.activeElement?.getBoundingClientRect().top ?? heldAt) - Math.round(heldAt));
  revealFocus();
}

function focusRow(): void {
  rows[cursor]?.focus({ preventScroll: true });
}

function here(): Place {
  return { step: cursor, isChosen, request: shownRequest, tabs: pinnedTabs(), leftBy: null };
}

/** The browser scrolls back to a place that the reader has been to. Only a new address is scrolled to here. */
function followAddress(): void {
  const [place, index] = [recallPlace(), stepIn(location.hash)];
  if (place) return returnTo(place);
  if (index === null) {
    isChosen = false;
    draw();
  } else {
    goTo(index);
  }
  rememberPlace(here(), "replaceState");
}

function returnTo(place: Place): void {
  // The file may have been written again since, with fewer steps.
  choose(place.step);
  isChosen = place.isChosen;
  shownRequest = report.steps[cursor]?.requests[place.request] ? place.request : 0;
  pinTabs(place.tabs);
  draw();
}

/** After Back or Forward, the focus goes to the link that was followed from here, or to the step. Never out of sight. */
function returnFocus({ leftBy }: Place): void {
  const link = leftBy === null ? undefined : document.links[leftBy];
  const target = link && !link.closest("#chart, #steps") ? link : rows[cursor];
  if (!target) return;
  target.focus({ preventScroll: true });
  const { top, bottom } = target.getBoundingClientRect();
  if (top < 0 || bottom > innerHeight) target.blur();
}

function onPopState(): void {
  const place = recallPlace();
  followAddress();
  // By then the browser has scrolled.
  if (place) requestAnimationFrame(() => returnFocus(place));
}

/** A phone that is turned wraps every row anew, which would carry the step off the screen. */
function holdStepThroughResize(): void {
  let width = innerWidth;
  let wasInSight = false;
  new IntersectionObserver((changes) => (wasInSight = changes.at(-1)?.isIntersecting ?? false)).observe(detail);
  const hold = (): void => {
    width = innerWidth;
    draw();
    if (!wasInSight || !isChosen) return;
    scrollToStep();
    revealFocus();
  };
  addEventListener("resize", () => {
    // Its height changes whenever its address bar slides away.
    if (width !== innerWidth) hold();
  });
  // During `resize`, Firefox still gives the query's old answer.
  hasRoom.addEventListener("change", hold);
}

/** A link is a place to go back from. A key press is not, or Back would undo them one by one. */
function onClick(event: MouseEvent): void {
  const link = event.target instanceof Element && event.target.closest("a");
  const index = link ? stepIn(link.href) : null;
  if (!link || index === null || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const closesRow = !hasRoom.matches && isChosen && link === rows[cursor];
  rememberPlace({ ...here(), leftBy: [...document.links].indexOf(link) }, "replaceState");
  // The browser notes how far the page is scrolled as the entry is made, so that comes before any change.
  const staysPut = list.contains(link) && index === cursor && isChosen && !closesRow;
  if (!staysPut) rememberPlace(here(), "pushState");
  link.focus({ preventScroll: true });
  if (closesRow) {
    isChosen = false;
    draw();
  } else {
    goTo(index);
  }
  rememberPlace(here(), "replaceState");
}

function onKey(event: KeyboardEvent): void {
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const anywhere = { ArrowLeft: cursor - 1, ArrowRight: cursor + 1 };
  // Elsewhere these scroll the page, or a pane.
  const inList = {
    ArrowUp: cursor - 1,
    ArrowDown: cursor + 1,
    PageUp: cursor - STEPS_IN_A_PAGE,
    PageDown: cursor + STEPS_IN_A_PAGE,
    Home: 0,
    End: lastStep,
    " ": cursor,
  };
  const isInList = event.target instanceof Element && event.target.matches("#steps, #steps > li > a");
  const moves: Record<string, number> = isInList ? { ...anywhere, ...inList } : anywhere;
  const wanted = moves[event.key];
  if (wanted === undefined) return;
  event.preventDefault();
  goTo(wanted);
}

function onKeyUp(event: KeyboardEvent): void {
  // A browser leaves what Tab reaches where it is, if any of it shows.
  if (event.key === "Tab" && !event.altKey && !event.metaKey) revealFocus();
  // Not as the key goes down: one that is held would pass a browser's limit on changes of address.
  if (isChosen && stepIn(location.hash) !== cursor) rememberPlace(here(), "replaceState");
}

function listenToArrow(button: HTMLElement, steps: number): void {
  button.addEventListener("click", () => {
    // Safari gives no focus to a button that is tapped.
    button.focus({ preventScroll: true });
    goTo(cursor + steps);
    rememberPlace(here(), "replaceState");
  });
}

// Firefox would make a list that scrolls a stop for the Tab key.
for (const element of [list, ...rows]) element.tabIndex = -1;
for (const scroller of document.querySelectorAll<HTMLElement>(".scroller")) addCue(scroller);
listenToTabs(() => rememberPlace(here(), "replaceState"));
listenToArrow(byId("previous"), -1);
listenToArrow(byId("next"), 1);
addEventListener("click", onClick);
addEventListener("keydown", onKey);
addEventListener("keyup", onKeyUp);
addEventListener("popstate", onPopState);
holdStepThroughResize();
followAddress();

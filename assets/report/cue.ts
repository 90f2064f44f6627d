// A pane has a fixed height, so its cue says when something is out of sight, and how much of that is a change.

import { counted, make } from "./dom.ts";

const CHANGES = "ins, del, .new";
/** A few pixels that are out of sight hide no text. */
const SLACK = 8;

const cues = new Map<HTMLElement, HTMLElement>();

export function addCue(scroller: HTMLElement): void {
  const cue = make("button", "cue");
  cue.tabIndex = -1;
  cue.addEventListener("click", () => {
    const [change] = changesBelow(scroller);
    const aPageOn = scroller.scrollTop + scroller.clientHeight * 0.8;
    scroller.scrollTop = Math.max(aPageOn, change ? change.offsetTop - SLACK : 0);
    // The cue goes once nothing is left below.
    scroller.focus({ preventScroll: true });
    updateCue(scroller);
  });
  scroller.after(cue);
  cues.set(scroller, cue);
  scroller.addEventListener("scroll", () => updateCue(scroller));
  new ResizeObserver(() => updateCue(scroller)).observe(scroller);
}

export function updateCue(scroller: HTMLElement): void {
  const cue = cues.get(scroller);
  if (!cue) return;
  const last = scroller.lastElementChild;
  const changes = changesBelow(scroller).length;
  cue.hidden = !(last instanceof HTMLElement && endsBelow(scroller, last));
  cue.classList.toggle("changes", changes > 0);
  cue.textContent = changes > 0 ? `↓ ${counted(changes, "more change")}` : "↓ more";
}

/** Scrolls no further than it takes to show the changes, and never past the first. */
export function revealChanges(scroller: HTMLElement): void {
  const changes = [...scroller.querySelectorAll<HTMLElement>(CHANGES)];
  const [first, last] = [changes[0], changes.at(-1)];
  if (first && last) {
    const toShowLast = last.offsetTop + last.offsetHeight + 4 * SLACK - scroller.clientHeight;
    scroller.scrollTop = Math.min(first.offsetTop - SLACK, toShowLast);
  }
  updateCue(scroller);
}

function changesBelow(scroller: HTMLElement): HTMLElement[] {
  return [...scroller.querySelectorAll<HTMLElement>(CHANGES)].filter((change) => endsBelow(scroller, change));
}

function endsBelow(scroller: HTMLElement, child: HTMLElement): boolean {
  return child.offsetTop + child.offsetHeight > scroller.scrollTop + scroller.clientHeight + SLACK / 2;
}

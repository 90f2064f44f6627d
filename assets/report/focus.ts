// The keyboard's focus outlives a redraw, and stays in sight.

/** Where the change hides or removes what has the focus, its region's text takes it, or else the step's row. */
export function keepingFocus(change: () => void): void {
  const focused = document.activeElement;
  const region = focused?.closest(".region");
  change();
  if (!(focused instanceof HTMLElement) || focused === document.body) return;
  const heir =
    region?.querySelector<HTMLElement>(".pane:not([hidden]) > .text") ??
    document.querySelector<HTMLElement>("#steps a[tabindex='0']");
  const isDrawn = focused.getClientRects().length > 0;
  // An element that is only moved loses the focus too.
  (isDrawn ? focused : heir)?.focus({ preventScroll: true });
}

/** How far down the screen the focus is. Null if it is off the screen, or nothing has it. */
export function focusInSight(): number | null {
  const focused = document.activeElement;
  if (!focused || focused === document.body) return null;
  const { top, bottom } = focused.getBoundingClientRect();
  return bottom > 0 && top < innerHeight ? top : null;
}

export function revealFocus(): void {
  if (document.activeElement !== document.body) document.activeElement?.scrollIntoView({ block: "nearest" });
}

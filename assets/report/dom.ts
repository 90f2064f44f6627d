// Strings become text nodes and never markup, so users' text stays text.

export type Child = Node | string | false | null | undefined;

/** As `src/report/blank.rs` writes one. */
const BLANK = /(░{4}(?: ░{4})*)/;

export function fill(parent: HTMLElement, children: Child[]): HTMLElement {
  parent.replaceChildren();
  for (const child of children) if (child) parent.append(...withBars(child));
  return parent;
}

function withBars(child: Node | string): (Node | string)[] {
  if (typeof child !== "string") return [child];
  const bar = (blank: string): Node => Object.assign(document.createElement("s"), { textContent: blank });
  return child.split(BLANK).map((text, index) => (index % 2 === 1 ? bar(text) : text));
}

export function make(tag: string, className: string, ...children: Child[]): HTMLElement {
  const made = document.createElement(tag);
  if (className) made.className = className;
  return fill(made, children);
}

export function byId(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

export function grouped(count: number): string {
  return count.toLocaleString("en-US");
}

export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

// A step's two answers, part by part: what the app resent, and what the provider billed.

import type { Bill, Page, Share, Step } from "./data.ts";
import { type Child, counted, grouped, make } from "./dom.ts";
import type { Snapshot } from "./replay.ts";

export function summary(page: Page, request: Bill | undefined): Child[] {
  if (!request) return ["The model is not asked at this step, so nothing is billed."];
  const tokens = `${page.approx}${counted(request.total, "token")}`;
  const start = `Request ${request.number} of ${page.totals.requests}: `;
  if (!request.shown_costs) return [start, make("strong", "", tokens)];
  const [cost, uncached] = request.shown_costs;
  const reply = request.cost_all === null ? "" : " and the reply";
  return [start, make("strong", "", cost), ` for ${tokens}${reply}. With no cache, ${uncached}.`];
}

export function partRows(page: Page, step: Step, now: Snapshot, request: Bill | undefined): Child[] {
  const billed = request?.parts ?? [];
  const largest = Math.max(...billed.map(tokensOf));
  const titles = ["Part of the prompt", "Resent by the app", "Billed by the provider"];
  const heading = tableRow("columnheader", ...titles.map((title) => make("span", "", title)));
  heading.className = "heading";
  const rows = page.parts.map(({ name, about }) => {
    const part = billed.find(([billedName]) => billedName === name);
    const row = tableRow(
      "cell",
      make("div", "name", make("b", "", name), make("small", "", about)),
      resentCell(step, name, Boolean(now.lines[name]?.length)),
      part
        ? billedCell(part, largest, page.approx, request?.markers_lost)
        : make("div", "billed", make("small", "", "–")),
    );
    row.id = `part-${name.replaceAll(/\W/g, "-")}`;
    return row;
  });
  return [heading, ...rows];
}

function tableRow(role: string, ...cells: HTMLElement[]): HTMLElement {
  for (const cell of cells) cell.role = role;
  return Object.assign(make("div", "", ...cells), { role: "row" });
}

function resentCell(step: Step, name: string, hasText: boolean): HTMLElement {
  const resent = step.resent.find(({ part }) => part === name);
  if (!resent) return make("div", "resent", hasText ? make("span", "tag", "kept") : "–");
  return make("div", "resent", make("span", "tag sent", "resent"), make("span", "why", resent.why));
}

function tokensOf([, read, written, fresh]: Share): number {
  return read + written + fresh;
}

function billedCell(part: Share, largest: number, approx: string, isUnknown = false): HTMLElement {
  const [, read, written, fresh] = part;
  const shares = [
    { look: "read", label: "read", tokens: read },
    { look: "written", label: "written", tokens: written },
    isUnknown
      ? { look: "unknown", label: "in all", tokens: fresh }
      : { look: "fresh", label: "full price", tokens: fresh },
  ].filter(({ tokens }) => tokens > 0);
  const bar = make("span", "bar");
  bar.style.width = `${(100 * tokensOf(part)) / largest}%`;
  for (const { look, tokens } of shares) bar.appendChild(make("i", look)).style.flex = String(tokens);
  const inWords = shares.map(({ label, tokens }) => `${approx}${grouped(tokens)} ${label}`).join(" · ");
  return make("div", "billed", bar, make("small", "", inWords));
}

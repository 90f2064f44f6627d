// A step's two answers: what the app resent, and what the provider billed.

import type { Bill, Miss, Page, Part, Step } from "./data.ts";
import { type Child, counted, grouped, make, resentTag } from "./dom.ts";
import { BLOCKS } from "./replay.ts";

export function resentAnswer(step: Step): Child[] {
  const count = step.resent.length;
  const rows = BLOCKS.map((name) => {
    const resent = step.resent.find(({ block }) => block === name);
    return make("li", "", make("b", "", name), resentTag(Boolean(resent)), make("span", "", resent?.why));
  });
  const summary = count === 0 ? "No block is sent again." : `The app sends ${count} of the 4 blocks.`;
  return [make("p", "summary", summary), make("ul", "rows", ...rows), make("p", "aside", keptYetBilled(step))];
}

function keptYetBilled({ resent, request }: Step): Child {
  if (!request) return null;
  const unread = request.parts.filter(([, read]) => read === 0).map(([name]) => name);
  const kept = BLOCKS.filter((name) => unread.includes(name) && !resent.some(({ block }) => block === name));
  if (!request.miss || kept.length === 0) {
    return resent.length === 0 && "The request is still billed: the model reads all of the prompt.";
  }
  const names = new Intl.ListFormat("en-GB").format(kept);
  return `Kept does not mean cached: ${names} ${kept.length === 1 ? "gets" : "get"} no discount in this request.`;
}

export function billedAnswer(page: Page, bill: Bill | null, index: number): Child[] {
  if (!bill) return notBilled(page, index);
  const [cost, uncached] = bill.shown_costs;
  const largest = Math.max(...bill.parts.map(tokensOf));
  const summary = `Request ${bill.number} of ${page.totals.requests}: ${page.approx}${counted(bill.total, "token")}`;
  const price = bill.cost === null ? [] : [" for ", make("strong", "", cost)];
  const otherwise = bill.cost !== null && `${uncached} with no cache · `;
  return [
    make("p", "summary", summary, ...price),
    make("ul", "rows", ...bill.parts.map((part) => partRow(part, largest, page.approx))),
    bill.miss && missNotice(bill.miss),
    make("p", "terms", otherwise, page.price_label),
  ];
}

function notBilled(page: Page, index: number): Child[] {
  const next = page.steps.findIndex((step, later) => later > index && step.request);
  const outlook = next < 0 ? "No request follows." : `The next request is at step ${next}.`;
  return [make("p", "summary", "Nothing: the model is not asked at this step."), make("p", "aside", outlook)];
}

function tokensOf([, read, written, fresh]: Part): number {
  return read + written + fresh;
}

function partRow(part: Part, largest: number, approx: string): HTMLElement {
  const [name, read, written, fresh] = part;
  const shares = [
    { look: "read", label: "read", tokens: read },
    { look: "written", label: "written", tokens: written },
    { look: "fresh", label: "full price", tokens: fresh },
  ].filter(({ tokens }) => tokens > 0);
  const bar = make("span", "bar");
  bar.style.width = `${(100 * tokensOf(part)) / largest}%`;
  for (const { look, tokens } of shares) bar.appendChild(make("i", look)).style.flex = String(tokens);
  const inWords = shares.map(({ label, tokens }) => `${approx}${grouped(tokens)} ${label}`).join(" · ");
  const title = make("b", "", name);
  if (name === "definitions") title.title = "The tools' parameters, which the provider puts ahead of the prompt";
  return make("li", "", title, bar, make("span", "", inWords));
}

function missNotice({ sentence, before, after }: Miss): HTMLElement {
  const sides = Object.entries({ was: before, now: after });
  const quotes = sides.flatMap(([when, text]) => [make("dt", "", when), make("dd", "", text || "(nothing)")]);
  const difference = before !== null && make("dl", "quotes", ...quotes);
  return make("div", "notice", make("strong", "", "Cache miss: "), `${sentence}.`, difference);
}

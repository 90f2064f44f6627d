// The call's `http` entries, which answer `fetch` both in the sandbox and on Node.

import { did } from "./journal.ts";

export interface HttpEntry {
  /** In capitals, or `*`. */
  method: string;
  /** `*` stands for any text. */
  url: string;
  status: number;
  status_text: string;
  headers: Record<string, string>;
  body: string | null;
}

export const entries = { ofCall: [] as HttpEntry[], ofStep: [] as HttpEntry[] };

function matches(pattern: string, url: string): boolean {
  const [first = "", ...others] = pattern.split("*");
  const last = others.pop();
  if (last === undefined) return url === first;
  if (!url.startsWith(first)) return false;
  let at = first.length;
  for (const middle of others) {
    const found = url.indexOf(middle, at);
    if (found < 0) return false;
    at = found + middle.length;
  }
  return url.slice(at).endsWith(last);
}

/** People write an address as they read it, with `+` and spaces where the request has `%2B` and `%20`. */
function readable(url: string): string {
  try {
    return decodeURIComponent(url);
  } catch {
    return url;
  }
}

/** The first entry that matches, a step's before the call's. */
export function answerFor(method: string, address: string): HttpEntry | undefined {
  const url = address.replace(/#.*/, "");
  const spellings = [
    url,
    readable(url),
    // `URLSearchParams` writes a space as `+`.
    readable(url.replace(/\?.*/, (query) => query.replaceAll("+", " "))),
    // An address with no path gains a slash that the entry may not have.
    url.replace(/^([^/]*\/\/[^/]*)\/$/, "$1"),
  ];
  return [...entries.ofStep, ...entries.ofCall].find(
    (entry) => ["*", method].includes(entry.method) && spellings.some((spelling) => matches(entry.url, spelling)),
  );
}

/** The arguments of `new Response`. */
export function responseParts({ status, status_text: statusText, headers, body }: HttpEntry) {
  return [body, { status, statusText, headers }] as const;
}

export function logRequest(method: string, url: string, outcome: string): void {
  did(`fetch: ${method} ${url} ${outcome}`);
}

// The page's data, as `src/report/` writes it.

export type BlockName = "identity" | "knowledge" | "tools" | "view";
export type Span = [start: number, end: number];
export type Part = [name: string, read: number, written: number, fresh: number];

export interface Edit {
  keep: number;
  /** Each line's changed words. */
  removed: Span[][];
  /** Each line's unchanged and changed words by turns. A span is copied from the removed line opposite. */
  added: (string | Span)[][];
}

export interface Resent {
  block: BlockName;
  why: string;
  text_changed: boolean;
  edits: Edit[];
}

export interface Miss {
  sentence: string;
  before: string | null;
  after: string | null;
}

export interface Bill {
  number: number;
  total: number;
  shown_costs: [cached: string, uncached: string];
  cost: number | null;
  parts: Part[];
  miss: Miss | null;
}

export interface Finding {
  rule: string;
  severity: string;
  message: string;
  hint: string | null;
  place: string | null;
}

export interface Step {
  kind: string;
  gist: string;
  note: string | null;
  channel: string;
  medium: string;
  resent: Resent[];
  open_tools: number[] | null;
  history: Span;
  added: number;
  state: [name: string, value: string | null][];
  stale: boolean;
  request: Bill | null;
  problems: Finding[];
}

export interface Page {
  price_label: string;
  approx: string;
  totals: { requests: number };
  tools: string[];
  history: [who: string, text: string][];
  steps: Step[];
}

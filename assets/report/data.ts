// The page's data, as `src/report/` writes it.

export type BlockName = "identity" | "knowledge" | "tools" | "view";
export type Span = [start: number, end: number];
export type Part = [name: string, read: number, written: number, fresh: number];

export interface BlockEdit {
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
  edits: BlockEdit[];
}

export interface Miss {
  sentence: string;
  before: string | null;
  after: string | null;
}

export interface Comparison {
  answered_by: string;
  rows: [label: string, predicted: string, billed: string][];
}

export interface Bill {
  number: number;
  total: number;
  read: number;
  output: number | null;
  /** Null where the model has no price. */
  shown_costs: [cached: string, uncached: string] | null;
  parts: Part[];
  miss: Miss | null;
  premium: string | null;
  recorded: Comparison | null;
}

export interface Problem {
  rule: string;
  severity: string;
  message: string;
  hint: string | null;
  place: string | null;
}

export interface Step {
  kind: string;
  note: string | null;
  same_reply: boolean;
  outdated: boolean;
  channel: string;
  medium: string;
  resent: Resent[];
  open_tools: number[] | null;
  history: Span;
  added: number;
  state: [name: string, value: string | null][];
  stale: boolean;
  request: Bill | null;
  problems: Problem[];
}

export interface Page {
  dearest: number | null;
  approx: string;
  totals: { requests: number };
  tools: string[];
  history: [who: string, text: string][];
  steps: Step[];
}

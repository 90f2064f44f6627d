// The page's data, as `src/report/` writes it.

export type Span = [start: number, end: number];
export type Share = [part: string, read: number, written: number, fresh: number];

export interface Part {
  name: string;
  about: string;
  /** Null for a part that has no text of its own. */
  region: "static" | "dynamic" | null;
}

export interface BlockEdit {
  keep: number;
  /** Each line's changed words. */
  removed: Span[][];
  /** Each line's unchanged and changed words by turns. A span is copied from the removed line opposite. */
  added: (string | Span)[][];
}

export interface Resent {
  part: string;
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
  rows: [label: string, predicted: string | null, billed: string][];
}

export interface Bill {
  number: number;
  model: string;
  total: number;
  read: number;
  cost_all: number | null;
  markers_lost: boolean;
  /** Null where the model has no price. */
  shown_costs: [cached: string, uncached: string] | null;
  parts: Share[];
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
  conversation: number;
  line: number | null;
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
  requests: Bill[];
  problems: Problem[];
}

export interface Page {
  dearest: [step: number, request: number] | null;
  conversations: number;
  models: [name: string, assumptions: string[]][];
  parts: Part[];
  has_state: boolean;
  approx: string;
  totals: { requests: number };
  tools: string[];
  history: [who: string, text: string][];
  steps: Step[];
}

// A step holds only what it changed. This works out the whole prompt and state from that.

import type { BlockEdit, Span, Step } from "./data.ts";

export interface Snapshot {
  /** By part. One that is empty may be missing. */
  lines: Record<string, string[]>;
  openTools: number[];
  state: Map<string, string>;
}

/** Lines that stayed, or one that went or came, as its unchanged and changed words by turns. */
export type Run = { kept: string[] } | { change: "del" | "ins"; stretches: string[] };

const BEFORE_THE_CALL: Snapshot = {
  lines: {},
  openTools: [],
  state: new Map(),
};

export class Replay {
  private readonly steps: Step[];
  private readonly snapshots: Snapshot[] = [];

  constructor(steps: Step[]) {
    this.steps = steps;
  }

  at(index: number): Snapshot {
    for (const step of this.steps.slice(this.snapshots.length, index + 1)) {
      this.snapshots.push(advance(this.snapshots.at(-1) ?? BEFORE_THE_CALL, step));
    }
    return this.snapshots[index] ?? BEFORE_THE_CALL;
  }
}

function advance(before: Snapshot, step: Step): Snapshot {
  // A new conversation has only the parts that it sends, which are stored as edits to the last one's.
  const lines = step.kind === "open" ? {} : { ...before.lines };
  for (const { part, edits } of step.resent) {
    const old = before.lines[part] ?? [];
    lines[part] = edits.length > 0 ? runsOf(old, edits).flatMap(linesLeft) : old;
  }
  const state = step.state.length > 0 ? new Map(before.state) : before.state;
  for (const [name, value] of step.state) {
    if (value === null) state.delete(name);
    else state.set(name, value);
  }
  return { lines, state, openTools: step.open_tools ?? before.openTools };
}

function linesLeft(run: Run): string[] {
  if ("kept" in run) return run.kept;
  return run.change === "ins" ? [run.stretches.join("")] : [];
}

export function runsOf(old: string[], edits: BlockEdit[]): Run[] {
  const runs: Run[] = [];
  let next = 0;
  const take = (count: number): string[] => old.slice(next, (next += count));
  for (const { keep, removed, added } of edits) {
    runs.push({ kept: take(keep) });
    const gone = take(removed.length);
    gone.forEach((line, index) => runs.push({ change: "del", stretches: cutAt(line, removed[index] ?? []) }));
    added.forEach((line, index) => {
      const stretches = line.map((words) => (typeof words === "string" ? words : (gone[index] ?? "").slice(...words)));
      runs.push({ change: "ins", stretches });
    });
  }
  runs.push({ kept: old.slice(next) });
  return runs;
}

function cutAt(line: string, words: Span[]): string[] {
  const starts = [0, ...words.flat()];
  return starts.map((start, index) => line.slice(start, starts[index + 1]));
}

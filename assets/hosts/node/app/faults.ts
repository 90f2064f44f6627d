// Errors of an app's play, and the line at which an app waits.

import { promiseHooks } from "node:v8";

/** Why an app cannot be played, and the way out. */
export class Unplayable extends Error {
  hint: string;

  constructor(message: string, hint: string) {
    super(message);
    this.hint = hint;
  }
}

/** An error and those behind it. */
export function causes(thrown: unknown): Error[] {
  const found: Error[] = [];
  for (let each = thrown; each instanceof Error && !found.includes(each); each = each.cause) found.push(each);
  return found;
}

/** Enough to get past the hook and a helper such as `sleep`. */
const FRAMES = 5;

const unsettled = new Map<Promise<unknown>, Error>();
let watch: { users: number; stop: Function } | undefined;

function noteOrigin(promise: Promise<unknown>): void {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = FRAMES;
  unsettled.set(promise, new Error());
  Error.stackTraceLimit = limit;
}

/** The SDK is taking over, and its streams make too many promises to note. */
export function lookAway(): void {
  watch?.stop();
  watch = undefined;
  unsettled.clear();
}

/** A promise that never settles leaves no stack, so this notes where each is made while the app's own code runs. */
export async function watching<T>(work: () => T): Promise<Awaited<T>> {
  const hooks = { init: noteOrigin, settled: (promise: Promise<unknown>) => unsettled.delete(promise) };
  const ours = (watch ??= { users: 0, stop: promiseHooks.createHook(hooks) });
  ours.users++;
  try {
    return await work();
  } finally {
    if (--ours.users === 0 && watch === ours) lookAway();
  }
}

/** The stacks of the promises that are still open, the newest first. */
export function waitingAt(): string {
  return Array.from(unsettled.values(), (origin) => origin.stack)
    .toReversed()
    .join("\n");
}

// The app runs as it would alone, until it needs a model's reply or a caller's turn. Then cutline gets its answer.

import { clearTimeout, setTimeout } from "node:timers";
import { explain } from "../../tsx/explain.ts";
import { journal } from "../../tsx/journal.ts";
import { causes, Unplayable, waitingAt } from "./faults.ts";

export interface ModelRequest {
  url: string;
  body: string;
}

export interface StandInResponse {
  status: number;
  content_type: string;
  body: string;
  /** What the reply says, and the name of each tool that it calls, by the id of the call. */
  words: string;
  tools: Record<string, string>;
  stubs: Record<string, { result: unknown; set: Record<string, unknown> } | undefined>;
}

const TELEMETRY = /langfuse|langchain\.com|sentry\.io|posthog|braintrust|datadoghq|vercel-insights|:431[78]\b/;
/** An app that only waits is stopped here, ahead of cutline's own limit, which knows the line of a busy one. */
const SHARE_OF_THE_LIMIT = 0.9;

const asked: { request: ModelRequest; answer: (response: StandInResponse) => void }[] = [];
let isWorking = false;
let wake = (): void => {};
let seconds = 0;
let error: object | undefined;
let ending: object | undefined;

/** Where to point when an error has no frame of the app's: the latest call of the SDK, or else the entry. */
export const nearest: { call?: Error; file?: string; line?: number | undefined } = {};
/** What to try after an error that has no hint of its own, and comes before the app has asked its model. */
export const untilAsked: { hint?: string } = {};
export const lastReply = { words: "" };

export function open(timeout: number, file: string): void {
  seconds = timeout;
  nearest.file = file;
}

/** Runs the app's opening or one turn. The play cannot go on after a failure of what is vital. */
export function start(work: () => Promise<void>, { isVital = false } = {}): void {
  isWorking = true;
  void work()
    .catch(isVital ? end : report)
    .finally(() => {
      isWorking = false;
      wake();
    });
}

export function exchange(request: ModelRequest): Promise<StandInResponse> {
  delete untilAsked.hint;
  return new Promise((answer) => {
    asked.push({ request, answer });
    wake();
  });
}

/** `admit` throws if the app must not get this reply. */
export function respond(response: StandInResponse, admit: (response: StandInResponse, body: string) => void): void {
  const oldest = asked.shift();
  try {
    admit(response, oldest?.request.body ?? "");
    lastReply.words = response.words;
    oldest?.answer(response);
  } catch (thrown) {
    end(thrown);
  }
}

export async function untilTheAppWaits(): Promise<void> {
  if (!isWorking || asked.length || ending) return;
  const watchdog = setTimeout(() => wake(), seconds * 1000 * SHARE_OF_THE_LIMIT).unref();
  await new Promise<void>((resolve) => (wake = resolve));
  clearTimeout(watchdog);
}

function described(thrown: unknown): object {
  // The SDK wraps what the app threw in an error of its own.
  const stacks = [...causes(thrown).toReversed(), nearest.call].map((each) => each?.stack ?? "");
  return { ...untilAsked, ...JSON.parse(explain(thrown)), stack: stacks.join("\n") };
}

/** Makes this the error of the next answer, unless there is one. The play goes on. */
export function report(thrown: unknown): void {
  error ??= described(thrown);
}

/** The app cannot go on, so every later request gets this error too. */
export function end(thrown: unknown): void {
  ending ??= described(thrown);
  wake();
}

export function hasEnded(): boolean {
  return ending !== undefined;
}

export function standing(): object {
  if (isWorking && !asked.length) {
    const message = `the app neither asked its model nor ended its turn within the limit of ${seconds} s`;
    const stuck = new Unplayable(message, "end the loop or the wait, or raise --timeout");
    end(Object.assign(stuck, { stack: waitingAt() }));
  }
  // An exporter of traces reaches nothing either, but the author can do nothing about it.
  journal.notices = journal.notices.filter(
    ({ rule, message }) => rule !== "network-refused" || !TELEMETRY.test(message),
  );
  for (const notice of journal.notices) notice.stack += `\n${waitingAt()}\n${nearest.call?.stack}`;
  const thrown = ending ?? error;
  error = undefined;
  return { thrown, request: ending ? undefined : asked[0]?.request, entry_line: nearest.line };
}

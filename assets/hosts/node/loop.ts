// Joins our timers, which take no real time, to Node's event loop, where files and sockets do.
// A timer is skipped to only when nothing real is under way, so that it never cuts a real request short.

import { clearTimeout, setImmediate, setTimeout } from "node:timers";
import { fireTimer, skipTo, timerTimeIn, timeToNextTimer } from "../tsx/clock.ts";
import { fireAwaitedTimer, fireLeftoverTimer, neverSettles, throwUnhandled } from "../tsx/host.ts";
import { hasNetwork } from "./network.ts";

const TICK_MILLISECONDS = 5;
const LONGEST_DELAY = 2 ** 31 - 2;

/** How long a step waits for work that nothing awaits. An open connection never ends, so it cannot wait for all. */
const LEFTOVER_TICKS = 20;

type Wake = "idle" | "tick" | "settled";

/** Ends the latest pause. A listener for each would pile up on a promise that takes long. */
let endPause = (): void => {};

/** Waits until Node has nothing left to do, or for one tick, or for `endPause`. */
function pause(): Promise<Wake> {
  return new Promise((resolve) => {
    const wake = (why: Wake) => {
      clearTimeout(tick);
      process.off("beforeExit", onIdle);
      // From an immediate, so that the loop has work again and Node does not exit.
      setImmediate(() => resolve(why));
    };
    const onIdle = () => wake("idle");
    const tick = setTimeout(() => wake("tick"), TICK_MILLISECONDS).unref();
    process.once("beforeExit", onIdle);
    endPause = () => wake("settled");
  });
}

/** While real work goes on, our timers keep pace with the real clock. */
function passOneTick(): void {
  const until = timerTimeIn(TICK_MILLISECONDS);
  while (fireTimer(until, true, true));
  skipTo(until);
}

export async function settle<T>(promise: Promise<T>): Promise<T> {
  const progress = { isSettled: false };
  const markSettled = () => {
    progress.isSettled = true;
    endPause();
  };
  promise.then(markSettled, markSettled);
  for (;;) {
    const wake = progress.isSettled ? "settled" : await pause();
    if (progress.isSettled) return promise;
    if (wake === "tick") {
      passOneTick();
      continue;
    }
    // With the network the clock is real, and a pause between two requests must be too.
    const delay = hasNetwork ? timeToNextTimer() : Infinity;
    if (delay <= LONGEST_DELAY) await new Promise((done) => setTimeout(done, delay + 1));
    if (!fireAwaitedTimer()) neverSettles();
  }
}

/** Runs what the agent started and did not await. */
export async function runLeftovers(): Promise<void> {
  let ticks = 0;
  do {
    while (ticks < LEFTOVER_TICKS && (await pause()) === "tick") ticks++;
  } while (fireLeftoverTimer());
  throwUnhandled();
}

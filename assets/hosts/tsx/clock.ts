// Time and chance, both pinned, so that a call plays the same way every time and never really waits.

interface Timer {
  due: number;
  /** The date at which it is due. */
  date: number;
  delay: number;
  repeats: boolean;
  run: () => void;
}

/** `slept` is the part of `now` that awaited timers have added. `ahead` is how far on a load or a render is tried. */
export const clock = { now: 0, slept: 0, ahead: 0, seed: 0x2545f491 };

// Timers keep a time of their own: it also runs while real work is under way, which must not move the date.
let timerTime = 0;
let lastId = 0;
const timers = new Map<number, Timer>();

function schedule(repeats: boolean) {
  return (callback: (...args: unknown[]) => void, delay?: number, ...args: unknown[]) => {
    const wait = Math.max(1, Number(delay) || 0);
    const id = ++lastId;
    const handle = {
      refresh() {
        const run = () => callback(...args);
        timers.set(id, { due: timerTime + wait, date: clock.now + wait, delay: wait, repeats, run });
        return handle;
      },
      ref: () => handle,
      unref: () => handle,
      hasRef: () => true,
      [Symbol.toPrimitive]: () => id,
    };
    return handle.refresh();
  };
}

export const setTimeout = schedule(false);

export function sleep<T>(delay?: number, value?: T): Promise<T | undefined> {
  return new Promise((done) => setTimeout(() => done(value), delay));
}

// Node's `promisify` looks for this, as the callback of `setTimeout` does not come last.
Reflect.set(setTimeout, Symbol.for("nodejs.util.promisify.custom"), sleep);

export function cancel(handle: unknown): void {
  timers.delete(Number(handle));
}

export function timerTimeIn(milliseconds: number): number {
  return timerTime + milliseconds;
}

export function skipTo(time: number): void {
  timerTime = Math.max(timerTime, time);
}

/** `Infinity` if there is none. */
export function timeToNextTimer(): number {
  return [...timers.values()].reduce((least, { due }) => Math.min(least, due - timerTime), Infinity);
}

export function setSlept(milliseconds: number): void {
  clock.now += milliseconds - clock.slept;
  clock.slept = milliseconds;
}

/** Runs the earliest timer that is due by `until`, and says whether there was one. An awaited one moves the date. */
export function fireTimer(until: number, intervalsToo: boolean, isAwaited = false): boolean {
  let next: [number, Timer] | undefined;
  for (const entry of timers) {
    const { due, repeats } = entry[1];
    if (due <= until && (intervalsToo || !repeats) && (!next || due < next[1].due)) next = entry;
  }
  if (!next) return false;
  const [id, timer] = next;
  skipTo(timer.due);
  if (isAwaited) setSlept(clock.slept + Math.max(0, Math.min(timer.date - clock.now, timer.delay)));
  timer.due += timer.delay;
  timer.date += timer.delay;
  if (!timer.repeats) timers.delete(id);
  timer.run();
  return true;
}

function random(): number {
  clock.seed = (Math.imul(clock.seed, 1664525) + 1013904223) >>> 0;
  return clock.seed / 2 ** 32;
}

export function randomUUID(): string {
  return "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replaceAll("x", () => Math.floor(random() * 16).toString(16));
}

const RealDate = Date;
const real = { now: Date.now, random: Math.random };
let currentTime = () => clock.now;
RealDate.now = () => currentTime() + clock.ahead;
Math.random = random;

/** For an agent that acts on real systems, where a pinned date or id would be stored. */
export function unpin(): void {
  currentTime = real.now;
  Math.random = real.random;
}

// Node names the zone after its offset, and QuickJS does not.
for (const method of ["toString", "toTimeString"] as const) {
  const bare = RealDate.prototype[method];
  RealDate.prototype[method] = function (this: Date) {
    return bare.call(this).replace(/GMT\+0000$/, "$& (Coordinated Universal Time)");
  };
}

Object.assign(globalThis, {
  Date: new Proxy(RealDate, {
    construct: (target, args, subclass) => Reflect.construct(target, args.length ? args : [RealDate.now()], subclass),
    apply: () => new RealDate(RealDate.now()).toString(),
  }),
  setTimeout,
  setInterval: schedule(true),
  clearTimeout: cancel,
  clearInterval: cancel,
});

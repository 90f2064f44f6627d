// Time and chance, both pinned, so that a call plays the same way every time and never really waits.

interface Timer {
  due: number;
  every: number | undefined;
  run: () => void;
}

export const clock = { now: 0, seed: 0x2545f491 };

// Timers keep a time of their own: a tool may sleep, yet only a `wait` step moves the date.
let timerTime = 0;
let lastId = 0;
const timers = new Map<number, Timer>();

function schedule(repeats: boolean) {
  return (callback: (...args: unknown[]) => void, delay?: number, ...args: unknown[]) => {
    const wait = Math.max(1, Number(delay) || 0);
    const id = ++lastId;
    const handle = {
      refresh() {
        timers.set(id, { due: timerTime + wait, every: repeats ? wait : undefined, run: () => callback(...args) });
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

/** Runs the earliest timer that is due by `until`, and says whether there was one. */
export function fireTimer(until: number, intervalsToo: boolean): boolean {
  let next: [number, Timer] | undefined;
  for (const entry of timers) {
    const { due, every } = entry[1];
    if (due <= until && (intervalsToo || !every) && (!next || due < next[1].due)) next = entry;
  }
  if (!next) return false;
  const [id, timer] = next;
  skipTo(timer.due);
  if (timer.every) timer.due += timer.every;
  else timers.delete(id);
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
RealDate.now = () => clock.now;
Math.random = random;

// Node names the zone after its offset, and QuickJS does not.
for (const method of ["toString", "toTimeString"] as const) {
  const bare = RealDate.prototype[method];
  RealDate.prototype[method] = function (this: Date) {
    return bare.call(this).replace(/GMT\+0000$/, "$& (Coordinated Universal Time)");
  };
}

Object.assign(globalThis, {
  Date: new Proxy(RealDate, {
    construct: (target, args, subclass) => Reflect.construct(target, args.length ? args : [clock.now], subclass),
    apply: () => new RealDate(clock.now).toString(),
  }),
  setTimeout,
  setInterval: schedule(true),
  clearTimeout: cancel,
  clearInterval: cancel,
});

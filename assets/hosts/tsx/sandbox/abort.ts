// `AbortController` and `AbortSignal`, with which API clients give a request a time limit.

import { setTimeout } from "../clock.ts";

type Listener = (event: { type: "abort"; target: AbortSignal }) => void;

const listeners = new WeakMap<AbortSignal, Set<Listener>>();

function abort(signal: AbortSignal, reason: unknown): void {
  if (signal.aborted) return;
  signal.aborted = true;
  signal.reason = reason ?? new DOMException("This operation was aborted", "AbortError");
  for (const listener of [signal.onabort, ...(listeners.get(signal) ?? [])]) {
    listener?.({ type: "abort", target: signal });
  }
}

export class AbortSignal {
  aborted = false;
  reason: unknown;
  onabort: Listener | null = null;

  static abort(reason?: unknown): AbortSignal {
    const signal = new AbortSignal();
    abort(signal, reason);
    return signal;
  }

  static timeout(delay: number): AbortSignal {
    const signal = new AbortSignal();
    setTimeout(
      () => abort(signal, new DOMException("The operation was aborted due to timeout", "TimeoutError")),
      delay,
    );
    return signal;
  }

  static any(sources: AbortSignal[]): AbortSignal {
    const signal = new AbortSignal();
    for (const source of sources) {
      if (source.aborted) abort(signal, source.reason);
      source.addEventListener("abort", () => abort(signal, source.reason));
    }
    return signal;
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.reason;
  }

  addEventListener(type: string, listener: Listener): void {
    if (type === "abort") listeners.set(this, (listeners.get(this) ?? new Set<Listener>()).add(listener));
  }

  removeEventListener(_type: string, listener: Listener): void {
    listeners.get(this)?.delete(listener);
  }
}

export class AbortController {
  readonly signal = new AbortSignal();

  abort(reason?: unknown): void {
    abort(this.signal, reason);
  }
}

// An app's packages make ids and time limits too, so they get the pinned chance and the pinned timers.

import nodeCrypto from "node:crypto";
import { syncBuiltinESMExports } from "node:module";
import { clock, randomUUID } from "../../tsx/clock.ts";
import { hasNetwork } from "../network.ts";

const FIRST_SEED = clock.seed;

/** The packages that were loaded ahead may have drawn on it. */
export function restartChance(): void {
  clock.seed = FIRST_SEED;
}

function fill<View extends ArrayBufferView>(view: View): View {
  const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  bytes.set(bytes.map(() => Math.random() * 256));
  return view;
}

if (!hasNetwork) {
  const { randomBytes, randomFillSync } = nodeCrypto;
  Object.assign(crypto, { getRandomValues: fill });
  Object.assign(nodeCrypto, {
    randomUUID,
    randomBytes: (size: number, done?: () => void) => (done ? randomBytes(size, done) : fill(Buffer.alloc(size))),
    randomFillSync: (view: Uint8Array, ...range: number[]) =>
      range.length || !ArrayBuffer.isView(view) ? randomFillSync(view, ...range) : fill(view),
  });
  syncBuiltinESMExports();
}

// Node's own would run out while the workbench waits for its user to type the model's reply.
AbortSignal.timeout = (milliseconds) => {
  const controller = new AbortController();
  const reason = new DOMException("The operation was aborted due to timeout", "TimeoutError");
  setTimeout(() => controller.abort(reason), milliseconds);
  return controller.signal;
};

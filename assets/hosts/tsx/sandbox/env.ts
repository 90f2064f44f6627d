// `process.env`. A variable that is not set is `undefined`, as on Node. One that is set is a stand-in, as the
// sandbox is never given its value.

import { inert, isInPackage, NotServed } from "../inert.ts";

const WHY = "the sandbox reads no variable";

let hasEnvFile = false;

/** From now on, the variables of the project's `.env` files count as set. */
export function loadEnvFile(): void {
  hasEnvFile = true;
}

function read(assigned: object, name: string | symbol): unknown {
  if (typeof name === "symbol" || name in assigned) return Reflect.get(assigned, name);
  const isFilled = nativeWeb.isVariableFilled(name, hasEnvFile);
  if (!isFilled) return isFilled === false ? "" : undefined;
  const standIn = inert({ what: `process.env.${name}`, why: WHY, is: "text" });
  Reflect.set(assigned, name, standIn);
  return standIn;
}

export const env = new Proxy(
  { TZ: "UTC" },
  {
    get: read,
    has: (assigned, name) => read(assigned, name) !== undefined,
    getOwnPropertyDescriptor(assigned, name) {
      read(assigned, name);
      return Reflect.getOwnPropertyDescriptor(assigned, name);
    },
    set: (assigned, name, value) => Reflect.set(assigned, name, value),
    ownKeys() {
      // Packages look through the variables for settings of their own, such as what to log.
      if (isInPackage()) return [];
      throw new NotServed(`the whole of process.env is not available: ${WHY}`);
    },
  },
);

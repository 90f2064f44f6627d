// The globals that an agent gets from us both in the sandbox and on Node.

import "./clock.ts";
import { isInert } from "./inert.ts";
import { journal, write } from "./journal.ts";
import { shown } from "./plain.ts";

type Decorator = (target: object, key?: string, descriptor?: unknown) => unknown;

/** Serves as `console.log` and its like. */
export function print(...values: unknown[]): void {
  const [first, ...rest] = values;
  const fill = (mark: string) => (rest.length ? shown(rest.shift()) : mark);
  const opening = typeof first === "string" ? first.replace(/%[sdifjoO]/g, fill) : shown(first);
  write(journal.printed, values.length ? [opening, ...rest.map(shown)].join(" ") : "");
}

/** Applies legacy decorators. The compiler passes `null` for a method's descriptor and `undefined` for a field's. */
function decorate(decorators: Decorator[], target: object, key?: string, descriptor?: null): unknown {
  if (key === undefined) return decorators.reduceRight((made, next) => (next(made) as object) ?? made, target);
  const own: unknown = descriptor === null ? Object.getOwnPropertyDescriptor(target, key) : undefined;
  const final = decorators.reduceRight((made, next) => next(target, key, made) ?? made, own);
  if (final && !isInert(final)) Object.defineProperty(target, key, final as PropertyDescriptor);
  return final;
}

// The compiler's output calls its helpers by this name.
Object.assign(globalThis, { babelHelpers: { decorate, decorateParam: () => () => undefined } });

// A package's own frames may stand above the user's, whose line a problem needs.
Reflect.set(Error, "stackTraceLimit", 60);

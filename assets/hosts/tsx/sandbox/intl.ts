// `Intl`, with the classes and members that the user's Node has. Each call is answered there.

import { askNode } from "./ask.ts";

/** The names of a class's functions and getters, or of those of `Intl` itself. */
interface Shape {
  statics: string[];
  methods: string[];
  getters: string[];
}

interface Segment {
  index: number;
  input: string;
}

function shapeOf(name: string | null): Shape {
  return askNode("`Intl`", "shape", name).value as Shape;
}

function callStatic(name: string | null, method: string) {
  return (...args: unknown[]) => askNode("`Intl`", "static", name, method, args).value;
}

function segments(parts: Segment[], input: string): object {
  for (const part of parts) part.input = input;
  return {
    [Symbol.iterator]: () => parts.values(),
    containing: (index = 0) => (index < input.length ? parts.findLast((part) => part.index <= index) : undefined),
  };
}

const settingsOf = new WeakMap<object, unknown[]>();

/** Calls a formatter's member, or reads it if there are no arguments. */
function use(name: string, formatter: object, member: string, args: unknown[] | null): unknown {
  // Node would take the real time, and not the call's.
  const isNow = name === "DateTimeFormat" && /^format(ToParts)?$/.test(member) && args && args[0] === undefined;
  const reply = askNode("`Intl`", "member", name, settingsOf.get(formatter), member, isNow ? [Date.now()] : args);
  // `format` and `compare` are getters, which give a function that is bound to its formatter.
  if (reply.isFunction) return (...later: unknown[]) => use(name, formatter, member, later.slice(0, arity(member)));
  if (reply.locale) return Reflect.construct(Reflect.get(Intl, "Locale"), [reply.locale]);
  return member === "segment" ? segments(reply.value as Segment[], String(args?.[0])) : reply.value;
}

/** `list.map(formatter.format)` also passes the whole list, which need not travel each time. */
function arity(getter: string): number {
  return getter === "compare" ? 2 : 1;
}

function classNamed(name: string): object {
  function Formatter(...settings: unknown[]): object {
    askNode("`Intl`", "new", name, settings);
    const made = Object.create((new.target ?? Formatter).prototype);
    // The agent may go on to change its options.
    const copy = (setting: unknown) => (setting?.constructor === Object ? { ...setting } : setting);
    settingsOf.set(made, settings.map(copy));
    return made;
  }
  const { statics, methods, getters } = shapeOf(name);
  const define = (member: PropertyKey, descriptor: PropertyDescriptor & ThisType<object>) =>
    Object.defineProperty(Formatter.prototype, member, { ...descriptor, configurable: true });
  for (const method of statics) Reflect.set(Formatter, method, callStatic(name, method));
  for (const method of methods) {
    define(method, {
      writable: true,
      value(...args: unknown[]) {
        return use(name, this, method, args);
      },
    });
  }
  for (const getter of getters) {
    define(getter, {
      get() {
        return use(name, this, getter, null);
      },
    });
  }
  define(Symbol.toStringTag, { value: `Intl.${name}` });
  return Formatter;
}

function has(made: object, name: PropertyKey): boolean {
  if (typeof name === "string" && !(name in made) && shapeOf(null).statics.includes(name)) {
    Reflect.set(made, name, /^[A-Z]/.test(name) ? classNamed(name) : callStatic(null, name));
  }
  return name in made;
}

/** It is filled as it is used, so that code which only looks whether there is an `Intl` needs no Node. */
export const Intl: object = new Proxy(
  {},
  { has, get: (made, name) => (has(made, name) ? Reflect.get(made, name) : undefined) },
);

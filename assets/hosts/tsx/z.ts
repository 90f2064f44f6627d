// Stands in for zod in a project that has none. It describes a tool's parameters and validates nothing.

import { inert } from "./inert.ts";
import { BOUNDS, closedObject, FORMATS, oneOf, type Shape, union } from "./zod.ts";

type Fields = Record<string, Shape>;

function validator(name: string): unknown {
  return inert({ what: `zod's ${name}`, why: "zod is not installed", hint: "install it with `npm install zod`" });
}

const validators = Object.fromEntries(
  ["parse", "parseAsync", "safeParse", "safeParseAsync"].map((name) => [name, validator(name)]),
);

type Extend = (more: Schema) => Shape;

function refinements(type: string | undefined, extend: Extend): object {
  const [least, most] = BOUNDS[type ?? ""] ?? [];
  if (!least || !most) return {};
  const min = (limit: number) => extend({ [least]: limit });
  const max = (limit: number) => extend({ [most]: limit });
  const gt = (limit: number) => extend({ exclusiveMinimum: limit });
  const lt = (limit: number) => extend({ exclusiveMaximum: limit });
  return {
    ...Object.fromEntries(Object.entries(FORMATS).map(([method, format]) => [method, () => extend({ format })])),
    min,
    max,
    gt,
    lt,
    gte: min,
    lte: max,
    positive: () => gt(0),
    negative: () => lt(0),
    nonnegative: () => min(0),
    nonpositive: () => max(0),
    nonempty: () => min(1),
    length: (exactly: number) => extend({ [least]: exactly, [most]: exactly }),
    int: () => extend({ type: "integer" }),
    multipleOf: (step: number) => extend({ multipleOf: step }),
    regex: (pattern: RegExp) => extend({ pattern: pattern.source }),
  };
}

function shape(jsonSchema: Schema, isOptional = false, methods: object = {}): Shape {
  const extend: Extend = (more) => shape({ ...jsonSchema, ...more }, isOptional, methods);
  const optional = () => shape(jsonSchema, true);
  const own = {
    ...refinements(jsonSchema.type, extend),
    ...validators,
    ...methods,
    jsonSchema,
    isOptional,
    optional,
    nullable: optional,
    nullish: optional,
    default: (value: unknown) => shape({ ...jsonSchema, default: typeof value === "function" ? value() : value }, true),
    describe: (description: string) => extend({ description }),
    array: () => shape({ type: "array", items: jsonSchema }),
    then: undefined, // oxlint-disable-line unicorn/no-thenable -- keeps `await` from taking a refinement for `then`
  };
  // What JSON Schema cannot say, such as `trim` or `refine`, leaves the shape as it is.
  const self: Shape = new Proxy(own, { get: (known, key) => (key in known ? Reflect.get(known, key) : () => self) });
  return self;
}

function object(fields: Fields = {}): Shape {
  const entries = Object.entries(fields);
  const of = (kept: [string, Shape][]) => object(Object.fromEntries(kept));
  return shape(closedObject(entries), false, {
    shape: fields,
    extend: (more: Fields) => object({ ...fields, ...more }),
    merge: (other: { shape: Fields }) => object({ ...fields, ...other.shape }),
    pick: (mask: object) => of(entries.filter(([name]) => name in mask)),
    omit: (mask: object) => of(entries.filter(([name]) => !(name in mask))),
    partial: () => of(entries.map(([name, field]) => [name, shape(field.jsonSchema, true)])),
  });
}

const string = () => shape({ type: "string" });
const number = () => shape({ type: "number" });
const boolean = () => shape({ type: "boolean" });
const formatted = (name: string) => () => shape({ type: "string", format: FORMATS[name] });

const builders = {
  string,
  number,
  boolean,
  object,
  strictObject: object,
  email: formatted("email"),
  url: formatted("url"),
  uuid: formatted("uuid"),
  union: (options: Shape[]) => shape(union(options.map((option) => option.jsonSchema))),
  enum: (values: object) => shape(oneOf(Object.values(values))),
  int: () => shape({ type: "integer" }),
  literal: (value: unknown) => shape(oneOf([value])),
  array: (item: Shape) => shape({ type: "array", items: item.jsonSchema }),
  optional: (inner: Shape) => shape(inner.jsonSchema, true),
  coerce: { string, number, boolean },
  iso: { date: formatted("date"), time: formatted("time"), datetime: formatted("datetime") },
};

export const z = new Proxy(builders, {
  get: (known, key) => Reflect.get(known, key) ?? (() => shape({ type: "object" })),
});

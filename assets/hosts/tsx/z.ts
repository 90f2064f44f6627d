// As much of zod as `@tool({ params })` needs: it describes parameters and validates nothing.

import { inert } from "./inert.ts";

export interface Shape {
  jsonSchema: Schema;
  isOptional: boolean;
}

type Fields = Record<string, Shape>;

function shape(jsonSchema: Schema, isOptional = false, methods: object = {}): Shape {
  const optional = () => shape(jsonSchema, true);
  const own = {
    ...methods,
    jsonSchema,
    isOptional,
    optional,
    nullable: optional,
    nullish: optional,
    default: optional,
    describe: (description: string) => shape({ ...jsonSchema, description }, isOptional, methods),
    int: () => shape({ ...jsonSchema, type: "integer" }, isOptional),
    array: () => shape({ type: "array", items: jsonSchema }),
    parse: inert("zod's parse"),
    safeParse: inert("zod's safeParse"),
    then: undefined, // oxlint-disable-line unicorn/no-thenable -- keeps `await` from taking a refinement for `then`
  };
  // Refinements such as `min` and `email` leave the shape as it is.
  const self: Shape = new Proxy(own, { get: (known, key) => (key in known ? Reflect.get(known, key) : () => self) });
  return self;
}

function object(fields: Fields = {}): Shape {
  const entries = Object.entries(fields);
  const of = (kept: [string, Shape][]) => object(Object.fromEntries(kept));
  const jsonSchema = {
    type: "object",
    properties: Object.fromEntries(entries.map(([name, field]) => [name, field.jsonSchema])),
    required: entries.filter(([, field]) => !field.isOptional).map(([name]) => name),
    additionalProperties: false,
  };
  return shape(jsonSchema, false, {
    shape: fields,
    extend: (more: Fields) => object({ ...fields, ...more }),
    merge: (other: { shape: Fields }) => object({ ...fields, ...other.shape }),
    pick: (mask: object) => of(entries.filter(([name]) => name in mask)),
    omit: (mask: object) => of(entries.filter(([name]) => !(name in mask))),
    partial: () => of(entries.map(([name, field]) => [name, shape(field.jsonSchema, true)])),
  });
}

function oneOf(values: unknown[]): Shape {
  return shape({ type: typeof values[0], enum: values });
}

function union(options: Shape[]): Shape {
  const values = options.map((option) => option.jsonSchema.enum);
  return values.every(Boolean) ? oneOf(values.flat()) : shape({ type: "object" });
}

const string = () => shape({ type: "string" });
const number = () => shape({ type: "number" });
const boolean = () => shape({ type: "boolean" });

const builders = {
  string,
  number,
  boolean,
  object,
  union,
  strictObject: object,
  email: string,
  url: string,
  uuid: string,
  enum: (values: object) => oneOf(Object.values(values)),
  int: () => shape({ type: "integer" }),
  literal: (value: unknown) => oneOf([value]),
  array: (item: Shape) => shape({ type: "array", items: item.jsonSchema }),
  optional: (inner: Shape) => shape(inner.jsonSchema, true),
  coerce: { string, number, boolean },
  iso: { date: string, time: string, datetime: string },
};

export const z = new Proxy(builders, {
  get: (known, key) => Reflect.get(known, key) ?? (() => shape({ type: "object" })),
});

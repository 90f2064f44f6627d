// Reads a tool's `params` as JSON Schema, whether zod 3, zod 4 or our stand-in made them. All three give the same.

export interface Shape {
  jsonSchema: Schema;
  isOptional: boolean;
}

// oxlint-disable-next-line typescript/no-explicit-any -- zod's inner records differ by kind and by release
type Definition = Record<string, any>;

/** What `min` and `max` are called for each type. */
export const BOUNDS: Record<string, [least: string, most: string] | undefined> = {
  string: ["minLength", "maxLength"],
  number: ["minimum", "maximum"],
  integer: ["minimum", "maximum"],
  array: ["minItems", "maxItems"],
};

/** zod's names for the formats that JSON Schema has too. */
export const FORMATS: Record<string, string | undefined> = {
  date: "date",
  time: "time",
  datetime: "date-time",
  email: "email",
  url: "uri",
  uuid: "uuid",
};

const OPEN: Schema = { type: "object" };

export function closedObject(fields: [string, Shape][]): Schema {
  return {
    type: "object",
    properties: Object.fromEntries(fields.map(([name, field]) => [name, field.jsonSchema])),
    required: fields.filter(([, field]) => !field.isOptional).map(([name]) => name),
    additionalProperties: false,
  };
}

export function oneOf(values: unknown[]): Schema {
  return { type: typeof values[0], enum: values };
}

export function union(options: Schema[]): Schema {
  const values = options.map((option) => option.enum);
  return values.every(Boolean) ? oneOf(values.flat()) : OPEN;
}

/** What one refinement, such as `.min(1)`, adds to the schema. zod 3 names it in `kind`, and zod 4 in `check`. */
function keywordsOf(check: Definition, type: string): Schema {
  const [least = "", most = ""] = BOUNDS[type] ?? [];
  const limit: number = check.value ?? check.minimum ?? check.maximum ?? check.length;
  const name: string = check.kind ?? check.format ?? check.check;
  switch (name) {
    case "min":
    case "min_length":
    case "greater_than":
      return { [check.inclusive === false ? "exclusiveMinimum" : least]: limit };
    case "max":
    case "max_length":
    case "less_than":
      return { [check.inclusive === false ? "exclusiveMaximum" : most]: limit };
    case "length":
    case "length_equals":
      return { [least]: limit, [most]: limit };
    case "int":
    case "safeint":
      return { type: "integer" };
    case "multipleOf":
    case "multiple_of":
      return { multipleOf: limit };
    case "regex":
      return { pattern: (check.regex ?? check.pattern).source };
    default:
      return FORMATS[name] ? { format: FORMATS[name] } : {};
  }
}

function refined(schema: Schema, definition: Definition): Schema {
  // zod 3 keeps an array's bounds apart, and in zod 4 a format such as `z.email()` is its own check.
  const { minLength, maxLength, exactLength, checks = [] } = definition;
  const all: (Definition | undefined)[] = [
    minLength && { kind: "min", ...minLength },
    maxLength && { kind: "max", ...maxLength },
    exactLength && { kind: "length", ...exactLength },
    definition.check && definition,
    ...checks.map((check: Definition) => check["_zod"]?.def ?? check),
  ];
  return Object.assign(schema, ...all.map((check) => check && keywordsOf(check, schema.type ?? "")));
}

function schemaOf(kind: string, definition: Definition, read: (inner: Definition) => Shape): Schema {
  switch (kind) {
    case "string":
    case "number":
    case "boolean":
      return refined({ type: kind }, definition);
    case "array":
      return refined({ type: kind, items: read(definition.element ?? definition.type).jsonSchema }, definition);
    case "enum":
    case "nativeenum":
      return oneOf(Object.values(definition.entries ?? definition.values));
    case "literal":
      return oneOf(definition.values ?? [definition.value]);
    case "union":
      return union(definition.options.map((option: Definition) => read(option).jsonSchema));
    case "object": {
      const fields = typeof definition.shape === "function" ? definition.shape() : definition.shape;
      return closedObject(Object.entries<Definition>(fields).map(([name, field]) => [name, read(field)]));
    }
    default:
      return OPEN;
  }
}

/** The schema that this one wraps, as `.optional()`, `.transform()` and `.pipe()` do. */
function wrappedBy(kind: string, definition: Definition): Definition | undefined {
  if (kind === "branded") return definition.type;
  if (kind === "lazy") return definition.getter();
  // In zod 4 `z.preprocess` is a pipe that starts with a function.
  if (definition.in?.["_zod"]?.def.type === "transform") return definition.out;
  return definition.innerType ?? definition.schema ?? definition.in;
}

export function shapeOf(zod: Definition, parents: Definition[] = []): Shape {
  if ("jsonSchema" in zod) return zod as Shape;
  const definition: Definition | undefined = zod["_zod"]?.def ?? zod["_def"];
  if (!definition || parents.includes(zod)) return { jsonSchema: OPEN, isOptional: false };
  const kind: string = definition.typeName?.replace("Zod", "").toLowerCase() ?? definition.type;
  const read = (inner: Definition) => shapeOf(inner, [...parents, zod]);

  const wrapped = wrappedBy(kind, definition);
  const inner = wrapped ? read(wrapped) : { jsonSchema: schemaOf(kind, definition, read), isOptional: false };
  const jsonSchema = { ...inner.jsonSchema };
  const hasDefault = kind === "default" || kind === "prefault";
  if (hasDefault) {
    const value = definition.defaultValue;
    jsonSchema.default = typeof value === "function" ? value() : value;
  }
  if (zod.description) jsonSchema.description = zod.description;
  const mayBeAbsent = hasDefault || kind === "optional" || kind === "nullable";
  return { jsonSchema, isOptional: mayBeAbsent || (inner.isOptional && kind !== "nonoptional") };
}

/** The value, with the schema's defaults wherever it has nothing. */
export function withDefaults(value: unknown, schema: Schema): unknown {
  // A copy, as the tool may change it.
  if (value === undefined) return typeof schema.default === "object" ? structuredClone(schema.default) : schema.default;
  const { items, properties } = schema;
  if (Array.isArray(value)) return items ? value.map((item) => withDefaults(item, items)) : value;
  if (typeof value !== "object" || value === null || !properties) return value;
  const filled: Record<string, unknown> = { ...value };
  for (const [name, property] of Object.entries(properties)) {
    const own = withDefaults(Object.hasOwn(filled, name) ? filled[name] : undefined, property);
    if (own !== undefined) filled[name] = own;
  }
  return filled;
}

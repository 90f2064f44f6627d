// What our runtime takes from Rust, both in the sandbox and on Node.

/** What the Rust side reads from a class's source text. */
interface ClassFacts {
  file: string;
  line: number;
  doc: string;
  methods: Record<string, { line: number; doc: string; schema: Schema } | undefined>;
  /** The line of each key in its decorators' options. */
  keys: Record<string, number | undefined>;
}

interface Schema {
  type?: string;
  description?: string;
  enum?: unknown[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: boolean;
  default?: unknown;
  [bound: string]: unknown;
}

/** Our modules that are compiled on first use, so that agents that never need them start sooner. */
interface LazyModules {
  "zod.ts": typeof import("./zod.ts");
}

/** None of these reaches a file, the environment or the network. */
declare const native: {
  classFacts(id: number): string;
  folded(text: string): string;
  lazy<Name extends keyof LazyModules>(name: Name): LazyModules[Name];
  /** The one function that goes the other way: the engine calls it. */
  onRejection?: (promise: unknown, reason: unknown, isHandled: boolean) => void;
};

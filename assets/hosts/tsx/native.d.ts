/** What the Rust side reads from a class's source text. */
interface ClassFacts {
  file: string;
  line: number;
  doc: string;
  methods: Record<string, { line: number; doc: string; schema: Schema } | undefined>;
}

interface Schema {
  type?: string;
  description?: string;
  enum?: unknown[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: boolean;
}

/** The functions of `src/host/tsx/native.rs`. None reaches a file, the environment or the network. */
declare const native: {
  classFacts(id: number): string;
  folded(text: string): string;
  collate(left: string, right: string, locale: string, sensitivity: string, numeric: boolean): number | undefined;
  /** Evaluates one of our own modules on first use, so that agents that never need it start sooner. */
  lazy(name: "intl.ts"): typeof import("./intl.ts");
  /** The one function that goes the other way: the engine calls it. */
  onRejection?: (promise: unknown, reason: unknown, isHandled: boolean) => void;
};

/** QuickJS has it, and TypeScript declares it only beside the DOM. */
declare const DOMException: new (message: string, name: string) => Error;

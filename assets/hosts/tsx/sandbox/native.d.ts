// What only the sandbox takes from Rust: the functions of `src/agent/host/tsx/sandbox/native.rs` and `web.rs`.

interface LazyModules {
  "sandbox/abort.ts": typeof import("./abort.ts");
  "sandbox/ask.ts": typeof import("./ask.ts");
  "sandbox/clone.ts": typeof import("./clone.ts");
  "sandbox/encoding.ts": typeof import("./encoding.ts");
  "sandbox/fetch.ts": typeof import("./fetch.ts");
  "sandbox/intl.ts": typeof import("./intl.ts");
  "sandbox/url.ts": typeof import("./url.ts");
}

type Decode = (bytes: number[], isLast: boolean) => [text: string, isMalformed: boolean];

/** None of these gives the text of a file or a variable, or reaches the network. */
declare const nativeWeb: {
  /** Both are JSON. */
  askNode(call: string): string;
  /** `false` for an empty variable, and `undefined` for one that is not set. */
  isVariableFilled(name: string, withEnvFiles: boolean): boolean | undefined;
  encode(text: string): Uint8Array;
  encodingNamed(label: string): string | undefined;
  decoder(encoding: string, keepsMark: boolean): Decode;
  resolveUrl(input: string, base: string | undefined): string | undefined;
  urlPart(href: string, part: string): string;
  withUrlPart(href: string, part: string, value: string): string;
  parseQuery(query: string): [string, string][];
  writeQuery(pairs: [string, string][]): string;
};

// TypeScript declares these only beside the DOM.
declare const DOMException: new (message: string, name: string) => Error;
declare function structuredClone<T>(value: T): T;

// `URL` and `URLSearchParams`. Rust's `url` crate, which follows the same standard as Node, does the parsing.

import { inert, known, loading } from "../inert.ts";
import { byName, type Pair, Pairs, type PairsInit, pairsOf, text } from "./pairs.ts";

/** Where parameters keep their query. Those of a URL keep it in the URL, so that the two always agree. */
interface Query {
  read(): Pair[];
  write(pairs: Pair[]): void;
}

const URL_QUERY = Symbol("the query of a URL");

function parseQuery(query: string): Pair[] {
  return nativeWeb.parseQuery(query.replace(/^\?/, ""));
}

export class URLSearchParams extends Pairs {
  #query: Query;

  constructor(init?: string | PairsInit | null, owner?: { [URL_QUERY]: Query }) {
    super();
    let own = typeof init === "object" && init ? pairsOf(init) : parseQuery(text(init ?? ""));
    this.#query = owner?.[URL_QUERY] ?? { read: () => own, write: (pairs) => void (own = pairs) };
  }

  get size(): number {
    return this.#query.read().length;
  }

  override entries(): IteratorObject<Pair> {
    return this.#query
      .read()
      .map(([name, value]): Pair => [name, value])
      .values();
  }

  getAll(name: unknown): string[] {
    return this.#query.read().flatMap(([own, value]) => (own === text(name) ? [value] : []));
  }

  get(name: unknown): string | null {
    return this.getAll(name)[0] ?? null;
  }

  has(name: unknown, value?: unknown): boolean {
    return this.getAll(name).some((own) => value === undefined || own === text(value));
  }

  append(name: unknown, value: unknown): void {
    const pairs = this.#query.read();
    pairs.push([text(name), text(value)]);
    this.#query.write(pairs);
  }

  delete(name: unknown, value?: unknown): void {
    const stays = (pair: Pair) => pair[0] !== text(name) || (value !== undefined && pair[1] !== text(value));
    this.#query.write(this.#query.read().filter(stays));
  }

  set(name: unknown, value: unknown): void {
    const pairs = this.#query.read();
    const first = pairs.findIndex(([own]) => own === text(name));
    const others = pairs.filter(([own]) => own !== text(name));
    this.#query.write(others.toSpliced(first < 0 ? others.length : first, 0, [text(name), text(value)]));
  }

  sort(): void {
    this.#query.write(this.#query.read().toSorted(byName));
  }

  override toString(): string {
    return nativeWeb.writeQuery(this.#query.read());
  }

  get [Symbol.toStringTag](): string {
    return "URLSearchParams";
  }
}

const SETTABLE_PARTS = "href protocol username password host hostname port pathname search hash".split(" ");

function resolve(input: unknown, base: unknown): string | undefined {
  return nativeWeb.resolveUrl(text(input), base === undefined ? undefined : text(base));
}

export class URL {
  declare href: string;
  declare search: string;
  #href = "";
  #searchParams: URLSearchParams | undefined;

  constructor(input: unknown, base?: unknown) {
    const href = resolve(input, base);
    if (href !== undefined) {
      this.#href = href;
    } else if (loading.now) {
      // The address most likely comes from `process.env`, whose values are not known here, and the view may not need it.
      return inert({
        what: "this URL",
        why: `it was made from "${text(base ?? input)}" when the agent loaded`,
        is: "object",
      }) as URL;
    } else {
      known(text(base ?? input));
      throw new TypeError("Invalid URL");
    }
  }

  static canParse(input: unknown, base?: unknown): boolean {
    return resolve(input, base) !== undefined;
  }

  static parse(input: unknown, base?: unknown): URL | null {
    return URL.canParse(input, base) ? new URL(input, base) : null;
  }

  static {
    for (const part of SETTABLE_PARTS) {
      Object.defineProperty(URL.prototype, part, {
        get(this: URL) {
          return nativeWeb.urlPart(this.#href, part);
        },
        set(this: URL, value: unknown) {
          if (part === "href" && !URL.canParse(value)) throw new TypeError("Invalid URL");
          this.#href = nativeWeb.withUrlPart(this.#href, part, text(value));
        },
      });
    }
  }

  get origin(): string {
    return nativeWeb.urlPart(this.#href, "origin");
  }

  get searchParams(): URLSearchParams {
    const query: Query = {
      read: () => parseQuery(this.search),
      write: (pairs) => void (this.search = nativeWeb.writeQuery(pairs)),
    };
    return (this.#searchParams ??= new URLSearchParams("", { [URL_QUERY]: query }));
  }

  toString(): string {
    return this.#href;
  }

  toJSON(): string {
    return this.#href;
  }

  get [Symbol.toStringTag](): string {
    return "URL";
  }
}

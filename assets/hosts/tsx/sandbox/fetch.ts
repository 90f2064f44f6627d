// `fetch` with its classes. Nothing is sent: the call's `http` entries are the only source of answers.

import { answerFor, logRequest, responseParts } from "../http.ts";
import { inert, isInert, known, loading, NotServed } from "../inert.ts";
import type { AbortSignal } from "./abort.ts";
import { type Bytes, bytesOf, TextDecoder, TextEncoder } from "./encoding.ts";
import { byName, type Pair, Pairs, type PairsInit, pairsOf, text } from "./pairs.ts";

export class Headers extends Pairs {
  #values = new Map<string, string>();

  constructor(init?: PairsInit) {
    super();
    for (const [name, value] of pairsOf(init ?? [])) this.append(name, value);
  }

  override entries(): IteratorObject<Pair> {
    return [...this.#values].toSorted(byName).values();
  }

  get(name: string): string | null {
    return this.#values.get(name.toLowerCase()) ?? null;
  }

  has(name: string): boolean {
    return this.get(name) !== null;
  }

  set(name: string, value: unknown): void {
    this.#values.set(name.toLowerCase(), text(value).trim());
  }

  append(name: string, value: unknown): void {
    this.set(name, this.has(name) ? `${this.get(name)}, ${text(value).trim()}` : value);
  }

  delete(name: string): void {
    this.#values.delete(name.toLowerCase());
  }
}

/** What a request and a response share: headers, and a body that can be read once. */
class Message {
  readonly headers: Headers;
  bodyUsed = false;
  protected readonly content: Uint8Array | null;

  constructor(body: unknown, headers: PairsInit | undefined) {
    this.headers = new Headers(headers);
    if (body === null || body === undefined) {
      this.content = null;
    } else if (body instanceof ArrayBuffer || ArrayBuffer.isView(body)) {
      this.content = bytesOf(body as Bytes);
    } else {
      this.content = new TextEncoder().encode(body);
      const type = body instanceof Pairs ? "application/x-www-form-urlencoded" : "text/plain";
      if (!this.headers.has("content-type")) this.headers.set("content-type", `${type};charset=UTF-8`);
    }
  }

  get body(): unknown {
    return this.content && inert({ what: "a body's stream", why: "only Node has streams" });
  }

  async bytes(): Promise<Uint8Array> {
    if (this.bodyUsed) throw new TypeError("Body is unusable: Body has already been read");
    this.bodyUsed = this.content !== null;
    return this.content?.slice() ?? new Uint8Array();
  }

  async arrayBuffer(): Promise<ArrayBufferLike> {
    return (await this.bytes()).buffer;
  }

  async text(): Promise<string> {
    return new TextDecoder().decode(await this.bytes());
  }

  async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }

  blob(): never {
    throw new NotServed("Blob is not available: only Node has it");
  }
}

interface RequestInit {
  method?: string;
  headers?: PairsInit;
  body?: unknown;
  signal?: AbortSignal | null;
}

export class Request extends Message {
  readonly url: string;
  readonly method: string;
  readonly signal: AbortSignal | undefined;

  constructor(input: unknown, init: RequestInit = {}) {
    const model = input instanceof Request ? input : undefined;
    super(init.body ?? model?.content, init.headers ?? model?.headers);
    const url = model?.url ?? nativeWeb.resolveUrl(text(input), undefined);
    if (url === undefined) throw unusableAddress(text(input));
    this.url = url;
    this.method = (init.method ?? model?.method ?? "GET").toUpperCase();
    this.signal = init.signal ?? model?.signal;
  }

  clone(): Request {
    return new Request(this);
  }
}

function unusableAddress(address: string): TypeError {
  const error = new TypeError(`Failed to parse URL from ${address}`);
  const hint = "a variable in it may not be set: give the address a default, or set it and use --node";
  return address.startsWith("undefined") ? Object.assign(error, { hint }) : error;
}

interface ResponseInit {
  status?: number;
  statusText?: string;
  headers?: PairsInit;
}

export class Response extends Message {
  readonly status: number;
  readonly statusText: string;
  readonly redirected = false;
  url = "";

  constructor(body?: unknown, { status = 200, statusText = "", headers }: ResponseInit = {}) {
    super(body, headers);
    this.status = status;
    this.statusText = statusText;
  }

  static json(data: unknown, init: ResponseInit = {}): Response {
    const headers = new Headers(init.headers);
    if (!headers.has("content-type")) headers.set("content-type", "application/json");
    return new Response(JSON.stringify(data), { ...init, headers });
  }

  get ok(): boolean {
    return this.status >= 200 && this.status < 300;
  }

  clone(): Response {
    return Object.assign(new Response(this.content, this), { url: this.url });
  }
}

function unanswered({ method, url }: Request): NotServed {
  const [address, query] = url.split("#")[0]?.split("?") ?? [];
  const key = JSON.stringify(`${method} ${address}${query === undefined ? "" : "*"}`);
  const entry = `"http": {${key}: {"status": 200, "json": {}}}`;
  const hint = `add ${entry} to the call or to this step, or send the request for real with --node --network`;
  return new NotServed(`fetch is not answered: no \`http\` entry matches ${method} ${url}`, hint);
}

function respond(request: Request): Response {
  request.signal?.throwIfAborted();
  const answer = answerFor(request.method, request.url);
  if (!answer) throw unanswered(request);
  logRequest(request.method, request.url, `got ${answer.status} from the call file`);
  return Object.assign(new Response(...responseParts(answer)), { url: request.url });
}

export async function fetch(input: unknown, init?: RequestInit): Promise<unknown> {
  if (!loading.now) return respond(new Request(known(input), init));
  // Like a package, a request at the top of a module must not stop the view from rendering.
  const isAddress = input instanceof Request || (!isInert(input) && nativeWeb.resolveUrl(text(input), undefined));
  const request = isAddress ? new Request(input, init) : undefined;
  if (request && answerFor(request.method, request.url)) return respond(request);
  const what = `the answer to ${request?.url ?? "a request"}`;
  return inert({ what, why: "it was fetched when the agent loaded, and no `http` entry of the call matches it" });
}

// Every Node under `cutline record` runs this first. It hands the recorder a copy of each exchange with a model, and
// the request itself goes its own way, untouched. `src/record/copies.rs` is the other end.
//
// It is CommonJS, as only `--require` runs ahead of the app's own `--require dotenv/config`.

type ClientRequest = import("node:http").ClientRequest;
type IncomingMessage = import("node:http").IncomingMessage;
type Post = import("../hosts/node/fetch_hook.ts").Post;
type Ending = "whole" | "broken_off" | "aborted";

interface Settings {
  socket: string;
  paths: string[];
  replaced: { name: string; given: string; original: string | null }[];
}

const channels: typeof import("node:diagnostics_channel") = require("node:diagnostics_channel");
const http: typeof import("node:http") = require("node:http");
const net: typeof import("node:net") = require("node:net");
const hookFetch: typeof import("../hosts/node/fetch_hook.ts").default = require("./fetch_hook.cjs");

const settings: Settings | null = JSON.parse(process.env.CUTLINE_RECORD ?? "null");

/** A connection that never fails, and never keeps the app from ending once all is written. */
function connect(): import("node:net").Socket {
  return net
    .connect(settings!.socket)
    .on("error", () => {})
    .unref();
}

function count(what: "web_socket" | "unread", url: string): void {
  connect().end(`${JSON.stringify({ [what]: url })}\n`);
}

/** One exchange, passed on as it happens. */
class Copy {
  readonly #started = process.uptime();
  readonly #line = connect();

  constructor(url: string, headers: Iterable<[string, unknown]>) {
    // By now it has the keys that a `.env` file added, which the log must not hold.
    this.#send({ request: { url, headers: texts(headers), environment: texts(Object.entries(process.env)) } });
  }

  sent(data: Uint8Array): void {
    this.#send({ sent: Buffer.from(data).toString("base64") });
  }

  replied(status: number, headers: Iterable<[string, unknown]>): void {
    this.#send({ reply: { status, headers: texts(headers) } });
  }

  received(data: Uint8Array): void {
    const seconds = process.uptime() - this.#started;
    this.#send({ received: { data: Buffer.from(data).toString("base64"), seconds } });
  }

  /** Only the first end counts. */
  end(how: Ending): void {
    this.#send({ end: how });
    this.#line.end();
  }

  #send(message: object): void {
    if (this.#line.writable) this.#line.write(`${JSON.stringify(message)}\n`);
  }
}

function texts(pairs: Iterable<[string, unknown]>): string[][] {
  return Array.from(pairs, ([name, value]) => [name, String(value)]);
}

function pathOf(url: string): string {
  return url.replace(/^\w+:\/\/[^/]*/, "").replace(/\/*([?#].*)?$/, "");
}

function mayAskAModel(method: string, url: string): boolean {
  return method.toUpperCase() === "POST" && settings!.paths.some((ending) => pathOf(url).endsWith(ending));
}

/** These are for other languages. One that a script has changed since is the script's. */
function putBackVariables(): void {
  for (const { name, given, original } of settings!.replaced) {
    if (process.env[name] !== given) continue;
    if (original === null) delete process.env[name];
    else process.env[name] = original;
  }
}

/** The paths of the fetches that wait for a reply, and have been copied or counted. */
const fetching: string[] = [];

async function copyFetch(post: Post): Promise<Response> {
  const path = pathOf(post.url.href);
  fetching.push(path);
  try {
    if (!post.isStream) return await sendAndCopy(post);
    count("unread", post.url.href);
    return await post.send();
  } finally {
    fetching.splice(fetching.indexOf(path), 1);
  }
}

async function sendAndCopy(post: Post): Promise<Response> {
  const copy = new Copy(post.url.href, post.headers);
  // The request does not wait for this, and `fetch` itself says what is wrong with a body.
  const copied = post.body().then(
    (body) => copy.sent(body),
    () => {},
  );
  try {
    const response = await post.send();
    await copied;
    return tapped(response, copy, post.signal);
  } catch (error) {
    void copied.then(() => copy.end("broken_off"));
    throw error;
  }
}

/** A clone would keep the provider's stream open after the app has cancelled its own. */
function tapped(response: Response, copy: Copy, signal: Post["signal"]): Response {
  copy.replied(response.status, response.headers);
  if (!(response.body instanceof ReadableStream) || response.status > 599) {
    copy.end("whole");
    return response;
  }
  const reader = response.body.getReader();
  const body = new ReadableStream({
    async pull(stream) {
      const read = await reader.read().catch((error: unknown) => {
        copy.end(signal?.aborted ? "aborted" : "broken_off");
        throw error;
      });
      if (read.done) {
        copy.end("whole");
        stream.close();
      } else {
        copy.received(read.value);
        stream.enqueue(read.value);
      }
    },
    cancel(reason) {
      copy.end("aborted");
      return reader.cancel(reason);
    },
  });
  const lookAlike = new Response(body, { status: response.status, headers: response.headers });
  for (const name of ["url", "redirected", "type", "statusText"] as const) {
    Object.defineProperty(lookAlike, name, { value: response[name], configurable: true });
  }
  return lookAlike;
}

/** Node's own WebSocket and the `undici` package pass by both `fetch` and `node:http`. */
function countUndici(): void {
  type Seen = { request: { origin: unknown; path: string; method: string; upgrade: string | null } };
  channels.subscribe("undici:request:create", (message) => {
    const { origin, path, method, upgrade } = (message as Seen).request;
    if (upgrade === "websocket") count("web_socket", String(origin));
    else if (mayAskAModel(method, path) && !fetching.includes(pathOf(path))) count("unread", String(origin));
  });
}

/** As used by axios, node-fetch, `ws` and the providers' older SDKs. */
function copyHttpRequests(): void {
  const copies = new WeakMap<ClientRequest, Copy>();
  const before = (name: string, look: (request: ClientRequest, ...given: unknown[]) => void): void => {
    Reflect.set(http.ClientRequest.prototype, name, function (this: ClientRequest, ...given: unknown[]) {
      look(this, ...given);
      return Reflect.get(http.OutgoingMessage.prototype, name).apply(this, given);
    });
  };
  const written = (request: ClientRequest, data: unknown, encoding: unknown): void => {
    if (!mayAskAModel(request.method, request.path)) return;
    const copy = copies.get(request) ?? new Copy(urlOf(request), Object.entries(request.getHeaders()));
    copies.set(request, copy);
    if (data instanceof Uint8Array) copy.sent(data);
    else if (typeof data === "string") copy.sent(Buffer.from(data, isEncoding(encoding) ? encoding : "utf8"));
  };
  before("write", written);
  before("end", written);
  before("emit", (request, event, response) => {
    const copy = copies.get(request);
    if (event === "upgrade") count("web_socket", urlOf(request));
    else if (event === "response" && copy) tapResponse(response as IncomingMessage, copy);
    else if (event === "close") copy?.end("aborted");
  });
}

function isEncoding(name: unknown): name is BufferEncoding {
  return typeof name === "string" && Buffer.isEncoding(name);
}

function urlOf(request: ClientRequest): string {
  if (!request.path.startsWith("/")) return request.path;
  return `${request.protocol}//${request.getHeader("host") ?? request.host}${request.path}`;
}

/** A `data` listener would start the flow before the app is ready for it. */
function tapResponse(response: IncomingMessage, copy: Copy): void {
  copy.replied(response.statusCode ?? 0, Object.entries(response.headers));
  const push = response.push;
  response.push = function (data: Uint8Array | null, encoding) {
    if (data) copy.received(data);
    else copy.end("whole");
    return push.call(this, data, encoding);
  };
}

if (settings) {
  putBackVariables();
  copyHttpRequests();
  // An older Node lacks these, and must still start.
  if (typeof globalThis.fetch === "function" && typeof URL.canParse === "function") {
    hookFetch((url) => mayAskAModel("POST", url.href), copyFetch);
  }
  if (typeof channels.subscribe === "function") countUndici();
}

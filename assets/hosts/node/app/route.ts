// Posts each turn to a route's handler, and keeps the messages, as `useChat` does in a page.

import { did } from "../../tsx/journal.ts";
import { Unplayable, watching } from "./faults.ts";
import { lastReply, report, untilAsked } from "./link.ts";
import { requestTo } from "./next.ts";
import { expectNoOtherHolder, type Fields } from "./state.ts";
import { resultFromThePage } from "./tools.ts";

export type Handler = (request: Request, route: { params: Promise<object> }) => unknown;

interface Part {
  type: string;
  text?: string;
  state?: string;
  toolCallId?: string;
  toolName?: string;
  providerExecuted?: boolean;
  approval?: object;
}

interface Message {
  id: string;
  role: "user" | "assistant";
  parts: Part[];
  /** For a route that passes its messages straight to the model. */
  content?: string;
}

/** The `ai` package's `readUIMessageStream`. It gives each version of a message as its chunks come. */
type StreamReader = (options: {
  message: Message;
  stream: ReadableStream;
  onError: typeof report;
}) => AsyncIterable<Message>;

const MOST_QUOTED = 300;
const WHAT_IS_SENT =
  "cutline posts `{ id, messages }` as `useChat` does, with the fields of the call's `metadata`. " +
  'For another body or a login, return a handler of your own from `setup = "FILE:FUNCTION"` under [app] in cutline.toml';

/** Routes often check that an id is a UUID. Chance is not drawn on, as that would shift the app's. */
function uuid(number: number): string {
  return `00000000-0000-4000-8000-${String(number).padStart(12, "0")}`;
}

/** Does the page's part: approves, and answers the tools that have no body. Says whether there were any. */
function answerTools({ parts }: Message): boolean {
  const open = parts.filter(
    (part) => part.state === "approval-requested" || (part.state === "input-available" && !part.providerExecuted),
  );
  for (const part of open) {
    const name = part.toolName ?? part.type.replace("tool-", "");
    if (part.state === "approval-requested") {
      did(`approved: ${name}`);
      Object.assign(part, { state: "approval-responded", approval: { ...part.approval, approved: true } });
    } else {
      Object.assign(part, { state: "output-available", output: resultFromThePage(part.toolCallId ?? "", name) });
    }
  }
  return open.length > 0;
}

function chunksOf(events: string): ReadableStream {
  const lines = events.split("\n").filter((line) => /^data: *\{/.test(line));
  return new ReadableStream({
    start(chunks) {
      for (const line of lines) chunks.enqueue(JSON.parse(line.slice("data:".length)));
      chunks.close();
    },
  });
}

export class RouteDriver {
  #handler: Handler;
  #readStream: StreamReader;
  #file: string;
  #fields: Fields;
  #messages: Message[] = [];

  constructor(handler: Handler, ai: Fields, file: string, fields: Fields) {
    if (typeof ai.readUIMessageStream !== "function") {
      const message = "cutline cannot read the chat streams of this version of the `ai` package";
      throw new Unplayable(message, "versions 5 to 7 work: run `npm install ai@7`");
    }
    this.#handler = handler;
    this.#readStream = ai.readUIMessageStream as StreamReader;
    this.#file = file;
    this.#fields = fields;
  }

  async turn(text: string): Promise<void> {
    this.#messages.push(this.#message("user", text));
    try {
      let reply: Message;
      do {
        reply = await this.#read(await this.#post());
        if (this.#messages.at(-1)?.id === reply.id) this.#messages.pop();
        if (reply.parts.length) this.#messages.push(reply);
      } while (answerTools(reply));
    } finally {
      expectNoOtherHolder();
    }
  }

  #message(role: Message["role"], text?: string): Message {
    const id = uuid(this.#messages.length + 1);
    return text ? { id, role, parts: [{ type: "text", text }], content: text } : { id, role, parts: [] };
  }

  async #post(): Promise<Response> {
    const body = { id: uuid(0), ...this.#fields, messages: this.#messages, trigger: "submit-message" };
    const request = requestTo(this.#file, JSON.stringify(body));
    lastReply.words = "";
    untilAsked.hint = WHAT_IS_SENT;
    const response = await watching(() => this.#handler(request, { params: Promise.resolve({}) }));
    if (!(response instanceof Response)) throw new Unplayable("the handler did not return a `Response`", WHAT_IS_SENT);
    if (response.ok) return response;
    const said = (await response.text()).slice(0, MOST_QUOTED);
    throw new Unplayable(`the route answered with status ${response.status}${said && `: ${said}`}`, WHAT_IS_SENT);
  }

  async #read(response: Response): Promise<Message> {
    const text = await response.text();
    if (!response.headers.has("x-vercel-ai-ui-message-stream")) {
      did("the route answers with no UI message stream, so the model's words are kept as its reply");
      return this.#message("assistant", lastReply.words);
    }
    // After an approval or a result from the page, the model goes on with the same message.
    const last = this.#messages.at(-1);
    let message = last?.role === "assistant" ? last : this.#message("assistant");
    const versions = this.#readStream({ message, stream: chunksOf(text), onError: report });
    for await (const version of versions) message = version;
    return message;
  }
}

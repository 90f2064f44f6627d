// Catches requests to a model at `fetch`, after they are built and whatever their address.

import { did } from "../../tsx/journal.ts";
import { Unplayable } from "./faults.ts";
import { end, exchange } from "./link.ts";

const MODEL_PATH =
  /(\/chat\/completions|\/responses|\/messages|:generateContent|:streamGenerateContent|\/language-model|\/converse(-stream)?)$/;
const SPEECH_PATH = /\/realtime\/(client[-_]secrets|sessions|calls)$/;
const MODEL_FIELDS = ["model", "messages", "contents", "input", "prompt"];
const VIA_GATEWAY = "Vercel's gateway builds the provider's request, so its text and markers are shown in Chat's shape";

let hasMetGateway = false;

/** A tool may post to another service's `/messages`. */
function asksAModel(path: string, body: string): boolean {
  try {
    const fields = Object.keys(JSON.parse(body));
    return (path.endsWith("/messages") ? ["model"] : MODEL_FIELDS).some((field) => fields.includes(field));
  } catch {
    return false;
  }
}

/** With no key. The gateway takes the model, and whether to stream, from headers, which go in their place. */
function addressOf({ origin, pathname }: URL, headers: Headers): string {
  const model = headers.get("ai-language-model-id");
  if (model === null) return origin + pathname;
  if (!hasMetGateway) did(VIA_GATEWAY);
  hasMetGateway = true;
  return `${origin}${pathname}?${new URLSearchParams({ model, stream: `${headers.get("ai-language-model-streaming")}` })}`;
}

const send = fetch;

globalThis.fetch = async (input, init) => {
  const given = input instanceof Request ? input : undefined;
  const url = new URL(given?.url ?? String(input));
  if ((init?.method ?? given?.method)?.toUpperCase() !== "POST") return send(input, init);
  if (SPEECH_PATH.test(url.pathname)) {
    const message = "the app opens a speech-to-speech session, which sends no request that cutline could show";
    end(new Unplayable(message, "give the agent a text model"));
    return new Promise(() => {});
  }
  if (!MODEL_PATH.test(url.pathname)) return send(input, init);
  const body = typeof init?.body === "string" ? init.body : await new Request(given?.clone() ?? url, init).text();
  if (!asksAModel(url.pathname, body)) return send(input, init);

  init?.signal?.throwIfAborted();
  const reply = await exchange({ url: addressOf(url, new Headers(init?.headers ?? given?.headers)), body });
  return new Response(reply.body, { status: reply.status, headers: { "content-type": reply.content_type } });
};

// Catches requests to a model at `fetch`, after they are built and whatever their address.

import { did } from "../../tsx/journal.ts";
import hookFetch from "../fetch_hook.ts";
import { Unplayable } from "./faults.ts";
import { end, exchange } from "./link.ts";

/** The last row is of APIs that cutline does not speak, and refuses by name. */
const MODEL_PATH = new RegExp(
  "(/chat/completions|/responses|/messages|:generateContent|:streamGenerateContent|/language-model|" +
    "/converse|/converse-stream|/interactions|/v2/chat)$",
);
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

/** With no key. The gateway is told some things in headers, which go in the query. */
function addressOf({ origin, pathname }: URL, headers: Headers): string {
  const model = headers.get("ai-language-model-id");
  if (model === null) return origin + pathname;
  if (!hasMetGateway) did(VIA_GATEWAY);
  hasMetGateway = true;
  const stream = headers.get("ai-language-model-streaming") ?? "";
  const version = headers.get("ai-language-model-specification-version") ?? "";
  return `${origin}${pathname}?${new URLSearchParams({ model, stream, version })}`;
}

hookFetch(
  ({ pathname }) => MODEL_PATH.test(pathname) || SPEECH_PATH.test(pathname),
  async (post) => {
    if (SPEECH_PATH.test(post.url.pathname)) {
      const message = "the app opens a speech-to-speech session, which sends no request that cutline could show";
      end(new Unplayable(message, "give the agent a text model"));
      return new Promise(() => {});
    }
    const body = post.isStream ? "" : String(await post.body());
    if (!asksAModel(post.url.pathname, body)) return post.send();
    post.signal?.throwIfAborted();
    const reply = await exchange({ url: addressOf(post.url, post.headers), body });
    return new Response(reply.body, { status: reply.status, headers: { "content-type": reply.content_type } });
  },
);

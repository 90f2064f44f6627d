// Gives a desk app's route the caller's turns, as a chat page would: `talk.mjs FILE <TURNS`.

import { createRequire, registerHooks } from "node:module";
import { text } from "node:stream/consumers";
import tls from "node:tls";
import { pathToFileURL } from "node:url";

// `fetch` reads no proxy variable. The name in the handshake stays the app's.
const { hostname: host, port } = new URL(process.env.HTTPS_PROXY);
const connect = tls.connect;
tls.connect = (options) => connect({ ...options, host, port });

// A bundler would find the file.
registerHooks({ resolve: (name, context, next) => next(name === "./desk" ? "./desk.ts" : name, context) });

const file = pathToFileURL(process.argv[2]);
const { POST } = await import(file);
const ai = createRequire(file)("ai");

const messages = [];
for (const turn of (await text(process.stdin)).split("\n")) {
  messages.push({ id: `${messages.length}`, role: "user", parts: [{ type: "text", text: turn }] });
  const fetch = (_, init) => POST(new Request("http://localhost/api/chat", init));
  const stream = await new ai.DefaultChatTransport({ fetch }).sendMessages({ chatId: "visit", messages });
  messages.push((await Array.fromAsync(ai.readUIMessageStream({ stream, terminateOnError: true }))).at(-1));
}

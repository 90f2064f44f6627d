// Asks its gateway once with each client, and prints what came back. The gateway is a default in its code.

import http from "node:http";
import { text } from "node:stream/consumers";

const base = process.env.OPENAI_BASE_URL ?? process.argv[2];
const url = `${base}/chat/completions?key=SECRET-query`;
// As a `.env` loader would.
process.env.SHOP_API_KEY = "SECRET-loaded";
const headers = { Authorization: "Bearer SECRET-header", "Content-Type": "application/json" };

function post(user) {
  const messages = [{ role: "user", content: "SECRET-query SECRET-loaded SECRET-header é" }];
  return { method: "POST", headers, body: JSON.stringify({ model: "gpt-4.1", messages, user }) };
}

function textOf(response) {
  return response.url === url ? response.text() : "another URL";
}

async function ask() {
  for (const client of [
    () => fetch(url, post("fetch")).then(textOf),
    () => fetch(new Request(url, post("Request"))).then(textOf),
    () => new Promise((done) => http.request(url, post(), done).end(post("http").body)).then(text),
  ]) {
    console.log((await client().catch(() => "failed")).trim());
  }
}

async function hang_up() {
  const reader = (await fetch(url, post("fetch"))).body.getReader();
  await reader.read();
  await reader.cancel();
  // The gateway answers this once the first has been closed.
  await fetch(`${base}/closed`);
}

async function do_what_is_not_logged() {
  const upgrade = { headers: { Connection: "Upgrade", Upgrade: "websocket", "Sec-WebSocket-Key": "a" } };
  await new Promise((done) => http.get(`${base}/realtime`, upgrade).on("upgrade", done));
  await new Promise((done) => new WebSocket(`${base.replace("http", "ws")}/realtime`).addEventListener("open", done));
  await fetch(`${base}/completions`, { ...post(), body: '{"model": "old", "prompt": "Once"}' });
  await fetch(`${base}/messages`, { ...post(), body: '{"to": "a customer"}' });
}

await { ask, hang_up, do_what_is_not_logged }[process.argv[3]]();
process.exit();

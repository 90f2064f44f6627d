// The client of the theater's ticketing service. In cutline, each call file's `http` entries answer it.

import { ToolFailed } from "@pinecall/agents";
import type { Order, Performance } from "@/lib/types";

const SERVICE = "https://tickets.lantern.example/v1/";

async function request<Answer>(url: URL, body?: object): Promise<Answer> {
  const response = await fetch(url, {
    method: body ? "POST" : "GET",
    headers: { "content-type": "application/json" },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(4000),
  });
  if (response.status === 409) throw new ToolFailed("Those seats have just been sold.");
  if (!response.ok) throw new ToolFailed(`The ticketing service answered ${response.status}.`);
  return response.json();
}

export function findPerformances(show: string): Promise<Performance[]> {
  const url = new URL("performances", SERVICE);
  url.searchParams.set("show", show);
  return request(url);
}

export function holdSeats(performance: string, area: string, count: number): Promise<{ id: string; seats: string[] }> {
  return request(new URL("holds", SERVICE), { performance, area, count });
}

export function placeOrder(hold: string, name: string): Promise<Order> {
  return request(new URL("orders", SERVICE), { hold, name });
}

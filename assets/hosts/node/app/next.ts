// What a route expects of Next.js, whose server is not running.

type Exports = Record<string, unknown>;

const HEADERS = { "content-type": "application/json", host: "localhost:3000" };

const noCookies = { get() {}, getAll: () => [], has: () => false, set() {}, delete() {}, toString: () => "" };

function nothing(): void {}

/** Each of these throws outside a request of Next's own. */
const STAND_INS: Record<string, Exports | undefined> = {
  headers: { headers: () => new Headers(HEADERS), cookies: () => noCookies },
  server: {
    after: (task: unknown) => void (typeof task === "function" && setTimeout(() => task())),
    connection: async () => {},
  },
  cache: { revalidatePath: nothing, revalidateTag: nothing, unstable_cache: (load: unknown) => load },
};

export function withoutNextServer(specifier: string, exports: Exports): Exports {
  const ours = STAND_INS[/\/node_modules\/next\/(\w+)\.js$/.exec(specifier)?.[1] ?? ""];
  return ours ? { ...exports, ...ours } : exports;
}

/** With the members that a `NextRequest` adds. A folder in brackets is a group, and no part of the address. */
export function requestTo(routeFile: string, body: string): Request {
  const path = /.*\/app(\/.*)\/route\.\w+$/.exec(routeFile)?.[1]?.replaceAll(/\/\([^/]*\)/g, "");
  const nextUrl = new URL(path ?? "/api/chat", `http://${HEADERS.host}`);
  return Object.assign(new Request(nextUrl, { method: "POST", headers: HEADERS, body }), {
    nextUrl,
    cookies: noCookies,
  });
}

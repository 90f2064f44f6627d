// The place where a request is built and not yet sent. A play answers it there, and `cutline record` copies it.
// The recorder loads this as CommonJS, so it imports nothing and has only a default export.

/** A POST, however it was given to `fetch`. */
export interface Post {
  url: URL;
  headers: Headers;
  signal: AbortSignal | null | undefined;
  /** Reading the body of such a one would leave nothing to send. */
  isStream: boolean;
  /** Call it before `send`. */
  body(): Promise<Buffer>;
  /** Really sends it. */
  send(): Promise<Response>;
}

export default function hookFetch(isWanted: (url: URL) => boolean, handle: (post: Post) => Promise<Response>): void {
  const real = globalThis.fetch;
  globalThis.fetch = async function fetch(input, init) {
    const request = typeof input === "object" && input !== null && "url" in input ? input : undefined;
    const address = request?.url ?? String(input);
    const isPost = String(init?.method ?? request?.method).toUpperCase() === "POST";
    const url = isPost && URL.canParse(address) ? new URL(address) : undefined;
    if (!url || !isWanted(url)) return real(input, init);

    const given = init?.body ?? null;
    const readable = () => (request && given === null ? request.clone() : new Response(given));
    return handle({
      url,
      headers: new Headers(init?.headers ?? request?.headers),
      signal: init?.signal ?? request?.signal,
      isStream: Symbol.asyncIterator in Object(given),
      body: async () => Buffer.from(typeof given === "string" ? given : new Uint8Array(await readable().arrayBuffer())),
      send: () => real(input, init),
    });
  };
}

// `TextEncoder` and `TextDecoder`.

export type Bytes = ArrayBuffer | ArrayBufferView;

export function bytesOf(data: Bytes): Uint8Array {
  return ArrayBuffer.isView(data)
    ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
    : new Uint8Array(data);
}

export class TextEncoder {
  readonly encoding = "utf-8";

  encode(text: unknown = ""): Uint8Array {
    return nativeWeb.encode(String(text).toWellFormed());
  }

  encodeInto(text: string, into: Uint8Array): { read: number; written: number } {
    const done = { read: 0, written: 0 };
    for (const character of text) {
      const bytes = this.encode(character);
      if (done.written + bytes.length > into.length) break;
      into.set(bytes, done.written);
      done.read += character.length;
      done.written += bytes.length;
    }
    return done;
  }
}

export class TextDecoder {
  readonly encoding: string;
  readonly fatal: boolean;
  readonly ignoreBOM: boolean;
  /** Holds the bytes of a character that a stream has cut in two. */
  #decodeNext: Decode | undefined;

  constructor(label = "utf-8", { fatal = false, ignoreBOM = false } = {}) {
    const encoding = nativeWeb.encodingNamed(label);
    if (!encoding) throw new RangeError(`The "${label}" encoding is not supported`);
    this.encoding = encoding;
    this.fatal = fatal;
    this.ignoreBOM = ignoreBOM;
  }

  decode(data: Bytes = new Uint8Array(), { stream = false } = {}): string {
    const decodeNext = this.#decodeNext ?? nativeWeb.decoder(this.encoding, this.ignoreBOM);
    this.#decodeNext = stream ? decodeNext : undefined;
    const [text, isMalformed] = decodeNext(Array.from(bytesOf(data)), !stream);
    if (isMalformed && this.fatal) throw new TypeError(`The encoded data was not valid for encoding ${this.encoding}`);
    return text;
  }
}

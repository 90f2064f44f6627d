// A list of names with values, in which a name may repeat. `URLSearchParams` and `Headers` are both one.

export type Pair = [name: string, value: string];

export type PairsInit = Iterable<Iterable<unknown>> | Record<string, unknown>;

export function text(value: unknown): string {
  return String(value).toWellFormed();
}

export function pairsOf(init: PairsInit): Pair[] {
  const given = Symbol.iterator in init ? Array.from(init) : Object.entries(init);
  return given.map(([name, value]) => [text(name), text(value)]);
}

export function byName([left]: Pair, [right]: Pair): number {
  return Number(left > right) - Number(left < right);
}

export abstract class Pairs {
  abstract entries(): IteratorObject<Pair>;

  keys(): IteratorObject<string> {
    return this.entries().map(([name]) => name);
  }

  values(): IteratorObject<string> {
    return this.entries().map(([, value]) => value);
  }

  forEach(visit: (value: string, name: string, all: this) => void, self?: unknown): void {
    for (const [name, value] of this.entries()) visit.call(self, value, name, this);
  }

  [Symbol.iterator](): IteratorObject<Pair> {
    return this.entries();
  }
}

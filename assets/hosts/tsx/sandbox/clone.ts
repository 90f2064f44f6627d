// `structuredClone`, for the kinds of value that an agent keeps in its state.

export function structuredClone<T>(original: T): T {
  return clone(original, new Map());
}

function clone<T>(original: T, seen: Map<unknown, unknown>): T {
  if (typeof original === "function") throw new DOMException("a function could not be cloned", "DataCloneError");
  if (typeof original !== "object" || original === null) return original;
  if (seen.has(original)) return seen.get(original) as T;
  const copy = emptyLike(original);
  seen.set(original, copy);
  if (original instanceof Map && copy instanceof Map) {
    for (const [key, item] of original) copy.set(clone(key, seen), clone(item, seen));
  } else if (original instanceof Set && copy instanceof Set) {
    for (const item of original) copy.add(clone(item, seen));
  } else {
    for (const [key, item] of Object.entries(original)) Reflect.set(copy, key, clone(item, seen));
  }
  return copy as T;
}

function emptyLike(original: object): object {
  if (original instanceof Date) return new Date(original.getTime());
  if (original instanceof RegExp) return new RegExp(original);
  if (original instanceof Error) return Object.assign(new Error(original.message), { name: original.name });
  if (original instanceof Map) return new Map();
  if (original instanceof Set) return new Set();
  if (original instanceof ArrayBuffer || ArrayBuffer.isView(original)) return (original as Uint8Array).slice();
  return Array.isArray(original) ? [] : {};
}

// Calls a view's components, and flattens what they return into a list that `src/agent/host/tsx/tree.rs` reads back.
// The list is flat because JSON may not nest as deeply as a view may.

import { known } from "./inert.ts";
import { Element, type Source } from "./views.ts";

type Token = string | boolean | null | unknown[];

const DEEPEST = 500;

/** Rust refuses a view past its limit. Text beyond this is not sent to it. */
const MOST_CHARACTERS = 4 * 1024 * 1024 + 1;

let tokens: Token[] = [];
let room = 0;

/** The children that the enclosing components were handed. They keep their own lines when they are passed on. */
let handed: { children: unknown; source: Source | undefined }[] = [];

function textOf(value: unknown): string {
  const text = known(String(value)).slice(0, room);
  room -= text.length;
  // Half an emoji, as `slice` can leave, is no UTF-8.
  return text.toWellFormed();
}

function mark(kind: string, source: Source | undefined, name?: string): void {
  tokens.push([kind, name, source?.fileName, source?.lineNumber, source?.columnNumber]);
}

function add(node: unknown, depth: number): void {
  if (depth > DEEPEST) throw new RangeError(`the view is nested over ${DEEPEST} deep`);
  if (handed.length && addHanded(node, depth)) return;
  if (typeof node === "string") {
    tokens.push(textOf(node));
  } else if (typeof node === "boolean") {
    tokens.push(false);
  } else if (node === null || node === undefined) {
    tokens.push(null);
  } else if (node instanceof Element) {
    addElement(node, depth + 1);
  } else if (Array.isArray(node)) {
    const { length } = node;
    tokens.push(["list", length]);
    for (let index = 0; index < length; index++) add(node[index], depth + 1);
  } else if (typeof node === "function") {
    add(node({}), depth + 1);
  } else if (node instanceof Promise) {
    throw new TypeError("a view is synchronous, and this one gave a promise");
  } else {
    tokens.push(typeof node === "object" ? ["dump", textOf(node)] : textOf(node));
  }
}

function addHanded(node: unknown, depth: number): boolean {
  const index = handed.findLastIndex(({ children }) => children === node);
  const owner = handed[index];
  if (!owner) return false;
  // These children may be an outer component's in turn, so this entry steps aside meanwhile.
  handed.splice(index, 1);
  mark("handed", owner.source);
  add(node, depth);
  handed.splice(index, 0, owner);
  return true;
}

function addElement({ type, props, source }: Element, depth: number): void {
  const tag = typeof type === "string" ? type : (type as { cutlineTag?: unknown } | undefined)?.cutlineTag;
  if (typeof tag === "string") {
    mark("tag", source, tag);
    if (tag === "Section") add(props.title, depth);
    add(props.children, depth);
    return;
  }
  const { children } = props;
  let made: unknown;
  try {
    if (typeof type !== "function") throw new TypeError(`this tag is ${typeof type}, not a component`);
    made = type(props);
  } catch (error) {
    // No frame of the stack stands for an element, so the error is told where it is.
    if (error instanceof Error) Object.assign(error, { element: source });
    throw error;
  }
  mark("component", source);
  handed.push({ children, source });
  add(made, depth);
  handed.pop();
}

export function flatten(tree: unknown): string {
  tokens = [];
  handed = [];
  room = MOST_CHARACTERS;
  add(tree, 0);
  return JSON.stringify(tokens);
}

// The app's own state, which is what it hands the SDK as call options and contexts. Closures are out of reach.

import { notice } from "../../tsx/journal.ts";
import { plain } from "../../tsx/plain.ts";
import { MADE_UP } from "../network.ts";
import { isOfOwnClass } from "../snapshot.ts";

export type Fields = Record<string, unknown>;

const SECRET_NAME = /KEY|SECRET|TOKEN|PASSWORD/;
const SHORTEST_SECRET = 8;
const DATA: unknown[] = [Object, Array, Map, Set, Date, URL, undefined];

/** The call options of an exported agent, which cutline makes. They take any field. */
let options: Fields | undefined;
let holders: Fields[] = [];
const seen = new WeakSet<Fields>();
/** What the call has set, and the value that each field had from the app before that, as JSON. */
const laid = new Map<string, { value: unknown; replaced?: string }>();
let hasAllHolders = false;
let speaker: string | undefined;

export function setSpeaker(name: string | undefined): void {
  speaker = name;
}

/** From now on, a field that nothing holds is a mistake. */
export function expectNoOtherHolder(): void {
  hasAllHolders = true;
}

export function useOptions(given: Fields): Fields {
  options = given;
  lay(Object.fromEntries(Array.from(laid, ([name, { value }]) => [name, value])));
  return options;
}

function shown(value: unknown): unknown {
  const isSecret = ([name, text]: [string, string | undefined]) => SECRET_NAME.test(name) && text !== MADE_UP;
  const secrets = new Set(Object.entries(process.env).flatMap((entry) => (isSecret(entry) ? [entry[1]] : [])));
  return plain(value, (part) => {
    if (typeof part === "string") return part.length >= SHORTEST_SECRET && secrets.has(part) ? "[a key]" : part;
    // A client's insides are no state, and would differ from play to play.
    const isMachinery = typeof part === "object" && part && !DATA.includes(part.constructor) && !isOfOwnClass(part);
    return isMachinery ? `<${part.constructor.name}>` : part;
  });
}

function asJson(value: unknown): string {
  return JSON.stringify(shown(value) ?? null);
}

function assign(holder: Fields, name: string, value: unknown): void {
  if (!Reflect.set(holder, name, structuredClone(value))) notice("unknown-field", `\`${name}\` is read-only`);
}

export function lay(fields: Fields): void {
  for (const [name, value] of Object.entries(fields)) {
    const owners = holders.filter((holder) => name in holder);
    if (options && (name in options || !owners.length)) owners.push(options);
    const replaced = laid.get(name)?.replaced ?? (owners[0] && asJson(owners[0][name]));
    laid.set(name, replaced === undefined ? { value } : { value, replaced });
    for (const owner of owners) assign(owner, name, value);
  }
}

/** Shows these from now on, if any is an object. */
export function follow(candidates: unknown[]): void {
  const found = candidates.filter((each): each is Fields => typeof each === "object" && each !== null);
  if (found.length) holders = found;
}

/**
 * An app may make its context anew for each turn. What it gives the same value again is replaced again.
 * Gives the names of the fields that this has changed for the first time.
 */
export function hold(candidates: unknown[]): string[] {
  follow(candidates);
  const first: string[] = [];
  for (const holder of holders.filter((each) => !seen.has(each))) {
    seen.add(holder);
    for (const [name, field] of laid) {
      if (!(name in holder)) continue;
      const given = asJson(holder[name]);
      if (field.replaced === undefined && given !== asJson(field.value)) first.push(name);
      field.replaced ??= given;
      if (field.replaced === given) assign(holder, name, field.value);
    }
  }
  return first;
}

export function standing(): { state: unknown; speaker: string | undefined } {
  const waiting: Fields = {};
  for (const [name, { value, replaced }] of laid) {
    if (replaced !== undefined) continue;
    if (!hasAllHolders) {
      waiting[name] = value;
      continue;
    }
    laid.delete(name);
    const message = `\`${name}\` is out of reach, as it is in no context or call options that the app gives the SDK`;
    const hint =
      "keep it in `runtimeContext`, or, if the route reads it from its request, put it in the call's `metadata`";
    notice("unknown-field", message, { hint });
  }
  return { state: shown(Object.assign(waiting, options, ...holders)), speaker };
}

// Finds what takes the caller's turns: a route's handler, or an exported agent.

import { existsSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import type { Boot } from "../boot.ts";
import { AgentDriver, isAgent } from "./agent.ts";
import { Unplayable, watching } from "./faults.ts";
import { nearest } from "./link.ts";
import { type Handler, RouteDriver } from "./route.ts";
import { sdk } from "./sdk.ts";
import type { Fields } from "./state.ts";

/** What `load` asks for. */
export interface Opening {
  file: string;
  timeout: number;
  call: { metadata: Fields | null };
  app: { name: string | null; setup: string | null; state: Fields; run_tools: boolean };
}

export interface Driver {
  turn(text: string): Promise<void>;
}

const SETUP =
  'or name a function that returns an agent or a handler: `setup = "FILE:FUNCTION"` under [app] in cutline.toml';

export function setupFile(setup: string): string {
  const file = setup.slice(0, setup.lastIndexOf(":"));
  if (existsSync(file)) return file;
  throw new Unplayable(`there is no file ${file}`, "mend `setup` under [app] in cutline.toml");
}

/** From now on, an error with no line of its own points at this export. */
function pointAt(file: string, name: string): void {
  const lines = readFileSync(file, "utf8").split("\n");
  const index = lines.findIndex((line) => /^\s*export\b/.test(line) && line.split(/[^\w$]/).includes(name));
  nearest.line = index >= 0 && file === nearest.file ? index + 1 : undefined;
}

function listed(names: string[]): string {
  return names.map((name) => `\`${name}\``).join(", ");
}

function exported(exports: Fields, file: string, name: string): unknown {
  pointAt(file, name);
  if (name in exports) return exports[name];
  const names = Object.keys(exports);
  const hint = names.length ? `it exports ${listed(names)}` : `export it, ${SETUP}`;
  throw new Unplayable(`${basename(file)} does not export \`${name}\``, hint);
}

function onlyEntry(exports: Fields, file: string): string {
  if ("POST" in exports) return "POST";
  const agents = Object.keys(exports).filter((name) => isAgent(exports[name]));
  // One agent may be exported by its name and as the default too.
  const names = agents.filter(
    (name) => name !== "default" || agents.every((other) => other === name || exports[other] !== exports[name]),
  );
  const [first] = names;
  if (first === undefined) {
    throw new Unplayable(`${basename(file)} exports no agent and no \`POST\``, `open the file that does, ${SETUP}`);
  }
  if (names.length === 1) return first;
  pointAt(file, first);
  const hint = `name one as FILE:NAME, such as \`${basename(file)}:${first}\``;
  throw new Unplayable(`${basename(file)} has several agents: ${listed(names)}`, hint);
}

export async function openEntry(boot: Boot, { file, app, call }: Opening): Promise<Driver> {
  const source = app.setup ? setupFile(app.setup) : file;
  const exports = (await watching(() => boot.importModule(source, ""))).namespace as Fields;
  const name = app.setup?.slice(source.length + 1) ?? app.name ?? onlyEntry(exports, file);
  const found = exported(exports, source, name);
  const [entry, options] = [app.setup && typeof found === "function" ? await watching(() => found()) : found].flat();

  if (isAgent(entry)) return new AgentDriver(entry, app.setup ? undefined : name, options);
  if (typeof entry !== "function") {
    throw new Unplayable(`\`${name}\` is neither an agent nor a route's handler`, `name one that is, ${SETUP}`);
  }
  const ai = sdk ?? ((await boot.importModule("ai", file)).namespace as Fields);
  return new RouteDriver(entry as Handler, ai, file, call.metadata ?? {});
}

// Plays a call on an app of the Vercel AI SDK. `src/agent/host/node/app.rs` calls these exports.

import * as host from "../../tsx/host.ts";
import { entries, type HttpEntry } from "../../tsx/http.ts";
import type { Boot } from "../boot.ts";
import { serveRequire } from "../globals.ts";
import { restartChance } from "./chance.ts";
import { type Driver, type Opening, openEntry, setupFile } from "./entry.ts";
import "./environment.ts";
import * as link from "./link.ts";
import { withoutNextServer } from "./next.ts";
import { adapted } from "./sdk.ts";
import * as state from "./state.ts";
import * as tools from "./tools.ts";
import "./transport.ts";

type HostRequest =
  | ({ op: "load" } & Opening)
  | { op: "turn"; text: string }
  | ({ op: "respond" } & link.StandInResponse)
  | { op: "set"; fields: state.Fields }
  | { op: "http"; entries: HttpEntry[] }
  | { op: "wait" };

export function exportsFor(boot: Boot): Record<string, (argument: string) => unknown> {
  const load = boot.loadPackage;
  boot.loadPackage = async (specifier) => adapted(withoutNextServer(specifier, await load(specifier)));
  let driver: Driver | undefined;
  let nextEntries: HttpEntry[] = [];

  async function open(opening: Opening): Promise<void> {
    restartChance();
    tools.begin(opening.app.run_tools);
    state.lay(opening.app.state);
    driver = await openEntry(boot, opening);
  }

  function take(request: HostRequest, json: string): void {
    entries.ofStep = nextEntries;
    nextEntries = request.op === "http" ? request.entries : [];
    switch (request.op) {
      case "load":
        host.handle(json);
        link.open(request.timeout, request.file);
        return link.start(() => open(request), { isVital: true });
      case "turn":
        return link.start(async () => driver?.turn(request.text));
      case "respond":
        return link.respond(request, tools.expect);
      case "set":
        return state.lay(request.fields);
      case "wait":
        host.handle(json);
    }
  }

  return {
    /** Loads the packages that the app imports, and runs none of its modules. */
    async linkApp(json) {
      const { file, setup }: { file: string; setup: string | null } = JSON.parse(json);
      serveRequire(file);
      boot.forgetModules();
      // Node loads its own `fetch` classes and streams when they are first used.
      await new Response(
        new Blob([""]).stream().pipeThrough(new TextDecoderStream()).pipeThrough(new TextEncoderStream()),
      ).text();
      await boot.linkModule(setup ? setupFile(setup) : file);
    },
    async play(json) {
      if (link.hasEnded()) return;
      host.beginRequest();
      take(JSON.parse(json), json);
      await link.untilTheAppWaits();
    },
    standing: () => JSON.stringify({ ...state.standing(), ...link.standing() }),
  };
}

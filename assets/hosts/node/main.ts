// Serves cutline's calls to `host.ts` on Node, with the runtime that the sandbox has too.

import { clock, setSlept } from "../tsx/clock.ts";
import * as host from "../tsx/host.ts";
import * as zod from "../tsx/zod.ts";
import type { Boot } from "./boot.ts";
import { pinned, serveRequire, takeDataFiles } from "./globals.ts";
import { runLeftovers, settle } from "./loop.ts";
import { noteClasses, restoreSnapshot, takeSnapshot } from "./snapshot.ts";

/** One of the functions of `Engine` in `src/agent/host/tsx/engine.rs`. */
interface ExportCall {
  export: string;
  argument: string;
  leftovers: boolean;
}

const lazyModules: LazyModules = { "zod.ts": zod };

function connect(boot: Boot): void {
  Object.assign(native, {
    classFacts: (id: number) => boot.exchange({ class_facts: id }),
    folded: (text: string) => boot.exchange({ folded: text }),
    lazy: (name: keyof LazyModules) => lazyModules[name],
  });

  const loadByNode = boot.loadPackage;
  boot.loadPackage = async (specifier) => {
    const exports = pinned(specifier, await loadByNode(specifier));
    if (!specifier.startsWith("node:")) noteClasses(exports);
    return exports;
  };

  // Node would end the process for these. `host.ts` reports them at the end of the step.
  process.on("unhandledRejection", (reason, promise) => native.onRejection?.(promise, reason, false));
  process.on("rejectionHandled", (promise) => native.onRejection?.(promise, undefined, true));
  process.on("uncaughtException", (error) => native.onRejection?.(error, error, false));
}

export async function serve(boot: Boot): Promise<never> {
  connect(boot);
  const exports: Record<string, (argument: string) => unknown> = {
    ...(host as object),
    async importAgent(file) {
      serveRequire(file);
      return host.instantiate((await boot.importModule(file, "")).namespace);
    },
    async serveApp() {
      Object.assign(exports, (await import("./app/main.ts")).exportsFor(boot));
    },
    // The time that tools have slept goes with the state that they left.
    takeSnapshot: () => `${clock.slept} ${takeSnapshot(host.ownState())}`,
    restoreSnapshot(snapshot) {
      const gap = snapshot.indexOf(" ");
      setSlept(Number(snapshot.slice(0, gap)));
      host.assign({ fields: restoreSnapshot(snapshot.slice(gap + 1), host.ownState()) });
    },
  };

  let outcome: object = { returned: "" };
  for (;;) {
    const dataFiles = takeDataFiles();
    if (dataFiles.length) boot.exchange({ read: dataFiles });
    const call = boot.exchange<ExportCall>(outcome);
    try {
      const started = exports[call.export]?.(call.argument);
      const result = started instanceof Promise ? await settle(started) : started;
      if (call.leftovers) await runLeftovers();
      outcome = { returned: String(result ?? "") };
    } catch (error) {
      outcome = { threw: host.explain(error) };
    }
  }
}

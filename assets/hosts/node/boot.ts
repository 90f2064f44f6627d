// What `node -e` runs: the line to cutline, and a linker that takes every module of ours and of the user's from it.
// Only packages are loaded by Node itself. `src/agent/host/node/mod.rs` is the other end.

import { readSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import vm from "node:vm";

const SOCKET = 3;
const NEWLINE = 10;

export interface Boot {
  /** Sends one message and waits for the next. Nothing else runs meanwhile, so between requests time stands still. */
  exchange<Reply>(message: object): Reply;
  importModule(specifier: string, base: string): Promise<vm.Module>;
  /** Compiles a file's modules and loads their packages, and runs none of the modules. */
  linkModule(file: string): Promise<void>;
  /** Makes the next import read the user's files again. Packages stay loaded. */
  forgetModules(): void;
  /** Set by `main.ts`. It gives the exports of a package or of one of Node's own modules. */
  loadPackage(specifier: string): Promise<Record<string, unknown>>;
}

type Resolved = { module: string } | { package: string; names: string[] } | { refused: string };

const chunk = Buffer.alloc(64 * 1024);

function receive(): string {
  const parts: Buffer[] = [];
  // cutline sends one line and then waits, so a line's end is also the end of a read.
  while (parts.at(-1)?.at(-1) !== NEWLINE) {
    const count = readSync(SOCKET, chunk);
    if (count === 0) process.kill(process.pid, "SIGKILL");
    parts.push(Buffer.from(chunk.subarray(0, count)));
  }
  return Buffer.concat(parts).toString();
}

function exchange<Reply>(message: object): Reply {
  const line = Buffer.from(`${JSON.stringify(message)}\n`);
  for (let sent = 0; sent < line.length;) sent += writeSync(SOCKET, line, sent);
  return JSON.parse(receive());
}

const modules = new Map<string, vm.Module>();

function compiled(name: string): vm.Module {
  const known = modules.get(name);
  if (known) return known;
  const source = exchange<{ code: string } | { refused: string }>({ source: name });
  if ("refused" in source) throw new ReferenceError(source.refused);
  const module = new vm.SourceTextModule(source.code, {
    identifier: name,
    initializeImportMeta: (meta) =>
      void Object.assign(meta, { url: pathToFileURL(name).href, filename: name, dirname: dirname(name) }),
    importModuleDynamically: (specifier: string) => importModule(specifier, name),
  });
  modules.set(name, module);
  return module;
}

// Packages load one at a time, in the order of their imports, so that `import "dotenv/config"` comes first.
let lastPackage: Promise<unknown> = Promise.resolve();

async function packaged(specifier: string, wanted: string[]): Promise<vm.Module> {
  const loading = lastPackage.then(() => boot.loadPackage(specifier));
  lastPackage = loading.catch(() => {});
  const exports = { ...(await loading) };
  // Node cannot see every name that a CommonJS package exports. A bundler reads them from its default export.
  const whole = Object(exports.default);
  for (const name of wanted) {
    if (!(name in exports) && name in whole) exports[name] = whole[name];
  }
  return new vm.SyntheticModule(Object.keys(exports), function () {
    for (const [name, value] of Object.entries(exports)) this.setExport(name, value);
  });
}

async function find(specifier: string, base: string): Promise<vm.Module> {
  const resolved = exchange<Resolved>({ resolve: { base, specifier } });
  if ("refused" in resolved) throw new ReferenceError(resolved.refused);
  if ("module" in resolved) return compiled(resolved.module);
  try {
    return await packaged(resolved.package, resolved.names);
  } catch (error) {
    // The stack of a package that fails to load has no frame of the user's.
    exchange({ package_failed: { base, specifier, why: String(error).split("\n")[0] } });
    throw error;
  }
}

// Two imports under way at once may share modules, and a module can be linked only once.
let lastLink: Promise<unknown> = Promise.resolve();

function linked(specifier: string, base: string): Promise<vm.Module> {
  const linking = lastLink.then(async () => {
    const found = await find(specifier, base);
    if (found.status === "unlinked") await found.link((inner, from) => find(inner, from.identifier));
    return found;
  });
  lastLink = linking.catch(() => {});
  return linking;
}

async function importModule(specifier: string, base: string): Promise<vm.Module> {
  const module = await linked(specifier, base);
  await module.evaluate();
  return module;
}

async function linkModule(file: string): Promise<void> {
  try {
    await linked(file, "");
  } finally {
    // After a failure the other imports go on, and must not leave a module behind once it is forgotten.
    for (let awaited; awaited !== lastPackage; await new Promise(setImmediate)) await (awaited = lastPackage);
  }
}

function forgetModules(): void {
  for (const name of modules.keys()) if (!/^cutline:.*\.ts$/.test(name)) modules.delete(name);
}

const boot: Boot = { exchange, importModule, linkModule, forgetModules, loadPackage: (specifier) => import(specifier) };

// Our runtime expects this global as it loads. `main.ts` fills it in.
Object.defineProperty(globalThis, "native", { value: {}, writable: true, configurable: true });

const main = await importModule("cutline:node/main.ts", "");
void (main.namespace as typeof import("./main.ts")).serve(boot);

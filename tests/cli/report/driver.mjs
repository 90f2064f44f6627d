// Drives one kind of browser for `tab.rs`. It answers each line of JSON with one, and ends when its input does.

import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const packages = createRequire(new URL("../../../target/packages/", import.meta.url));
const { launch } = await import(pathToFileURL(packages.resolve("puppeteer-core")));

const [kind, executablePath] = process.argv.slice(2);
/** Only so that a browser that hangs fails its test. */
const PATIENCE = 120_000;
const HEIGHT = 800;

// Puppeteer turns most background traffic off. With no proxy and no name that resolves, the rest has nowhere to go.
const OPTIONS = {
  chromium: (isDark) => ({
    browser: "chrome",
    pipe: true,
    args: [
      "--host-resolver-rules=MAP * ^NOTFOUND",
      "--no-proxy-server",
      "--disable-component-update",
      "--disable-quic",
      "--disable-gpu",
      "--disable-smooth-scrolling",
      `--blink-settings=preferredColorScheme=${isDark ? 0 : 1}`,
      ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
    ],
  }),
  firefox: (isDark) => ({
    browser: "firefox",
    // With this, Firefox stops rather than connect to another machine.
    env: { ...process.env, MOZ_DISABLE_NONLOCAL_CONNECTIONS: "1" },
    extraPrefsFirefox: {
      "network.dns.disabled": true,
      "network.trr.mode": 5,
      "network.proxy.type": 0,
      "network.captive-portal-service.enabled": false,
      "network.connectivity-service.enabled": false,
      "dom.push.connection.enabled": false,
      "general.smoothScroll": false,
      // On macOS, Tab would pass links by.
      "accessibility.tabfocus": 7,
      "layout.css.prefers-color-scheme.content-override": isDark ? 0 : 1,
    },
  }),
};

/** By whether it is dark, which Firefox can be told only as it starts. */
const browsers = new Map();
let page;
let noise;

async function newPage(isDark) {
  if (!browsers.get(isDark)?.connected) {
    const limits = { timeout: PATIENCE, protocolTimeout: PATIENCE };
    browsers.set(isDark, await launch({ executablePath, ...limits, ...OPTIONS[kind](isDark) }));
  }
  return browsers.get(isDark).newPage();
}

/** Keys and clicks act on what was last drawn, which may lack a scroll or a change of focus. */
function nextFrame() {
  return page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done())))");
}

const commands = {
  async open(file, fragment, width, isDark) {
    await page?.close().catch(() => {});
    page = await newPage(isDark);
    page.setDefaultTimeout(PATIENCE);
    const address = pathToFileURL(file).href;
    noise = [];
    page.on("console", (message) => noise.push(message.text()));
    page.on("pageerror", (error) => noise.push(String(error)));
    page.on("request", (request) => {
      if (![address, "data:"].some((start) => request.url().startsWith(start))) noise.push(request.url());
    });
    await page.setViewport({ width, height: HEIGHT });
    await page.goto(address + fragment);
    await nextFrame();
  },
  async reload() {
    await page.reload();
    await nextFrame();
  },
  async resize(width) {
    await page.evaluate("addEventListener('resize', () => (window.resizedTo = innerWidth))");
    await page.setViewport({ width, height: HEIGHT });
    await commands.waitUntil(`window.resizedTo === ${width}`);
  },
  eval: (script) => page.evaluate(script),
  async waitUntil(condition) {
    const deadline = Date.now() + PATIENCE;
    while ((await page.evaluate(condition)) !== true) {
      if (Date.now() > deadline) throw new Error("waited in vain");
      await nextFrame();
    }
    await nextFrame();
  },
  async press(key) {
    await page.keyboard.press(key);
    await nextFrame();
  },
  async clickAt(x, y) {
    await nextFrame();
    await page.mouse.click(x, y);
    await nextFrame();
  },
  async noise() {
    await nextFrame();
    return noise;
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...args] = JSON.parse(line);
  const answer = await commands[name](...args).then(
    (value) => ({ value }),
    (error) => ({ error: String(error) }),
  );
  console.log(JSON.stringify(answer));
}
for (const browser of browsers.values()) await browser.close();

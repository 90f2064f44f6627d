// What an app starts with: its `.env` files, keys that are made up where it has none, and no way to outlive its play.

import { ChildProcess } from "node:child_process";
import fs from "node:fs";
import util from "node:util";
import { hasNetwork, keepKeys, MADE_UP } from "../network.ts";

/** Next.js reads these by itself, and the first to set a variable wins. */
const ENV_FILES = [".env.development.local", ".env.local", ".env.development", ".env"];
const PROVIDERS =
  "AI_GATEWAY ANTHROPIC AZURE CEREBRAS DEEPINFRA DEEPSEEK FIREWORKS GOOGLE_GENERATIVE_AI GROQ MISTRAL " +
  "OPENAI OPENROUTER PERPLEXITY TOGETHER TOGETHER_AI XAI";
const KEYS = PROVIDERS.split(" ").map((provider) => `${provider}_API_KEY`);
const KEY_NAME = /_(API_KEY|API_SECRET|API_TOKEN|AUTH_TOKEN|OIDC_TOKEN|SECRET_ACCESS_KEY)$/;

function variablesIn(file: string): object {
  try {
    return util.parseEnv(fs.readFileSync(file, "utf8"));
  } catch {
    // It is not there, or Node is older than 20.12.
    return {};
  }
}

for (const [name, value] of ENV_FILES.flatMap((file) => Object.entries(variablesIn(file)))) process.env[name] ??= value;
if (!hasNetwork) {
  for (const name of [...KEYS, ...Object.keys(process.env)]) if (KEY_NAME.test(name)) process.env[name] = MADE_UP;
  keepKeys();
}
for (const name of KEYS) process.env[name] ||= MADE_UP;
process.env.NODE_ENV ??= "development";
process.env.OTEL_SDK_DISABLED = "true";

// A detached child would leave our process group, which is what is killed when the play ends.
const spawn = Reflect.get(ChildProcess.prototype, "spawn");
Reflect.set(ChildProcess.prototype, "spawn", function (this: ChildProcess, options: object) {
  return spawn.call(this, { ...options, detached: false });
});

// The call as an agent sees it. Its verbs are logged and answered at once.

import { clock } from "./clock.ts";
import { did, journal } from "./journal.ts";
import { shown } from "./plain.ts";
import { RecalledFacts } from "./recalled.ts";

export interface CallFacts {
  channel: string;
  medium: string;
  from: string | null;
  contact: unknown;
  contact_id: string;
  metadata: unknown;
  shared: unknown;
  today: string;
  resumed: boolean;
}

interface Turn {
  who: string;
  text: string;
  speechId: string;
  interrupted: boolean;
  at: number;
}

const turns: Turn[] = [];

/** What the runtime has told this call. */
export const told = { facts: new RecalledFacts(), chunks: [] as unknown[], summary: null as string | null };

export function verb<T>(name: string, answer?: (...args: never[]) => T) {
  return (...args: unknown[]): T | undefined => {
    did([args.length ? `${name}:` : name, ...args.map(shown)].join(" "));
    return answer?.(...(args as never[]));
  };
}

const caller = { identity: "caller", name: "caller", kind: "caller" };
const SILENT_VERBS = "hangup hold unhold dtmf callback optOut send invite handoff ask show".split(" ");

export const call = {
  ...Object.fromEntries(SILENT_VERBS.map((name) => [name, verb(name)])),
  id: "call_simulated",
  direction: "inbound",
  channel: "phone",
  medium: "voice",
  contact: "",
  from: undefined as string | undefined,
  claimed: null as string | null,
  room: {
    participants: [caller],
    caller,
    has: (identity: string) => identity === caller.identity,
    get: (identity: string) => (identity === caller.identity ? caller : undefined),
  },
  history: {
    turns,
    get length(): number {
      return turns.length;
    },
    get last(): Turn | undefined {
      return turns.at(-1);
    },
    get summary(): string | null {
      return told.summary;
    },
    collapse(summary: string): void {
      journal.collapse = told.summary = String(summary).toWellFormed();
    },
  },
  say: verb("say", async () => true),
  reply: verb("reply", async () => true),
  attention: verb("attention", async () => ({ ok: true, by: "supervisor" })),
  claim: verb("claim", (code: string): void => void (call.claimed = code)),
  transfer: verb("transfer", async (to: string, { mode = "cold" }: { mode?: string } = {}): Promise<object> => {
    return call.medium === "text"
      ? { to, mode, ok: false, error: "a written call cannot be transferred" }
      : { to, mode, ok: true };
  }),
  participant: (id: string) => ({ mute: verb(`mute ${id}`), remove: verb(`remove ${id}`) }),
};

export function openCall({ contact, contact_id: contactId, ...facts }: CallFacts): void {
  const from = facts.from ?? undefined;
  Object.assign(call, facts, {
    from,
    contact: contactId,
    // What else the call file says about the contact, such as a name.
    caller: typeof contact === "object" ? (contact ?? from) : from,
    metadata: facts.metadata ?? {},
    shared: facts.shared ?? {},
  });
  clock.now = Date.parse(`${facts.today}T12:00:00Z`);
}

export function addTurn(who: string, text: string): void {
  turns.push({ who, text, speechId: `speech_${turns.length + 1}`, interrupted: false, at: Date.now() });
}

// What happened since cutline last asked.

interface Notice {
  rule: "unknown-api" | "intl-differs";
  message: string;
  stack: string;
}

const MOST_LINES = 1000;

function blank() {
  return { printed: [] as string[], log: [] as string[], notices: [] as Notice[], collapse: null as string | null };
}

export let journal = blank();

export function takeJournal(): typeof journal {
  const taken = journal;
  journal = blank();
  return taken;
}

export function write(lines: string[], line: string): void {
  if (lines.length < MOST_LINES) lines.push(line.slice(0, 10_000).toWellFormed());
  else lines[MOST_LINES] = "… and more, which is not kept";
}

export function did(line: string): void {
  write(journal.log, line);
}

export function notice(rule: Notice["rule"], message: string): void {
  if (journal.notices.some((known) => known.message === message)) return;
  journal.notices.push({ rule, message, stack: new Error().stack ?? "" });
}

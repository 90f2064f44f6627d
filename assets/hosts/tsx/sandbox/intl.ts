// Locale calls give Node's text where it is known here, and otherwise raise `intl-differs`.

import { notice } from "../journal.ts";

type Locales = string | string[] | undefined;
type Options = Record<string, unknown>;

const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const MONTHS = "January February March April May June July August September October November December".split(" ");

function localeOf(locales: Locales): string {
  return [locales].flat()[0] ?? "en-US";
}

function isAmerican(locales: Locales): boolean {
  return ["en", "en-US"].includes(localeOf(locales));
}

function only(options: Options, ...keys: string[]): boolean {
  return Object.keys(options).every((key) => options[key] === undefined || keys.includes(key));
}

function differs<T>(call: string, locales: Locales, options: Options, text: T): T {
  const given = Object.keys(options).length ? `, ${JSON.stringify(options)}` : "";
  const message = `Node may give other text for ${call}("${localeOf(locales)}"${given})`;
  notice("intl-differs", message, { hint: "--node gives the exact text" });
  return text;
}

function compare(left: unknown, right: unknown, locales?: Locales, options: Options = {}): number {
  const sensitivity = String(options.sensitivity ?? "variant");
  const [a, b] = [String(left).toWellFormed(), String(right).toWellFormed()];
  const order = nativeWeb.collate(a, b, localeOf(locales), sensitivity, Boolean(options.numeric));
  if (order !== undefined && only(options, "sensitivity", "numeric")) return order;
  return differs("localeCompare", locales, options, order ?? Number(a > b) - Number(a < b));
}

function changeCase(method: "toUpperCase" | "toLowerCase") {
  return (text: string, locales?: Locales): string => {
    const changed = String(text)[method]();
    const hasOwnRules = /^(tr|az|lt|el|hy)\b/i.test(localeOf(locales));
    return hasOwnRules ? differs(method.replace("to", "toLocale"), locales, {}, changed) : changed;
  };
}

function number(value: number | bigint, locales?: Locales, options: Options = {}): string {
  const isMoney = options.style === "currency";
  const least = Number(options.minimumFractionDigits ?? (isMoney ? 2 : 0));
  const most = Number(options.maximumFractionDigits ?? Math.max(least, isMoney ? 2 : 3));
  const written = String(value).replace("-", "");
  const decimals = written.split(".")[1]?.length ?? 0;
  const [whole = "", fraction = ""] = (decimals > most ? Number(written).toFixed(most) : written).split(".");
  const kept = fraction.replace(/0+$/, "").padEnd(Math.min(least, most), "0");
  const symbol = isMoney ? { USD: "$", EUR: "€", GBP: "£" }[String(options.currency)] : "";
  const sign = value < 0 || Object.is(value, -0) ? "-" : "";
  const text = sign + (symbol ?? "") + whole.replace(/\B(?=(\d{3})+$)/g, ",") + (kept && `.${kept}`);
  // `toFixed` and Node round an exact half differently.
  const isPlain = /^[\d.]+$/.test(written) && !(decimals === most + 1 && written.endsWith("5"));
  const digits = ["minimumFractionDigits", "maximumFractionDigits"];
  const isKnown = symbol !== undefined && only(options, ...digits, ...(isMoney ? ["style", "currency"] : []));
  return isAmerican(locales) && isPlain && isKnown ? text : differs("toLocaleString", locales, options, text);
}

function named(name: string | undefined, width: unknown): string | undefined {
  return { long: name, short: name?.slice(0, 3) }[String(width)];
}

function date(day: Date, locales?: Locales, options: Options = {}): string {
  if (Number.isNaN(day.getTime())) return "Invalid Date";
  const weekday = named(WEEKDAYS[day.getDay()], options.weekday);
  const month = named(MONTHS[day.getMonth()], options.month);
  const isUtc = (options.timeZone ?? "UTC") === "UTC";
  let text = `${day.getMonth() + 1}/${day.getDate()}/${day.getFullYear()}`;
  let isKnown = only(options, "timeZone");
  if (month && options.day === "numeric") {
    const year = options.year === "numeric" && day.getFullYear();
    text = [weekday, `${month} ${day.getDate()}`, year].filter(Boolean).join(", ");
    isKnown = only(options, "timeZone", "month", "day", weekday ? "weekday" : "", year ? "year" : "");
  } else if (weekday ?? month) {
    text = weekday ?? month ?? text;
    isKnown = only(options, "timeZone", weekday ? "weekday" : "month");
  }
  const isSame = isAmerican(locales) && isUtc && isKnown && day.getFullYear() > 1600;
  return isSame ? text : differs("toLocaleDateString", locales, options, text);
}

// Node's releases disagree on the space before "PM", so a time is never certain.
function time(day: Date, locales?: Locales, options: Options = {}): string {
  return differs("toLocaleTimeString", locales, options, day.toTimeString().slice(0, options.minute ? 5 : 8));
}

function dateAndTime(day: Date, locales?: Locales, options: Options = {}): string {
  return differs("toLocaleString", locales, options, day.toUTCString().slice(0, 22));
}

export const methods = {
  compare,
  number,
  date,
  time,
  dateAndTime,
  upper: changeCase("toUpperCase"),
  lower: changeCase("toLowerCase"),
};

function formatter(name: string, locales: Locales, options: Options): object {
  const unknown = (...args: unknown[]) => differs(`Intl.${name}`, locales, options, args.flat().join(", "));
  const known: Record<string, Options | undefined> = {
    Collator: { compare: (left: string, right: string) => compare(left, right, locales, options) },
    NumberFormat: { format: (value: number) => number(value, locales, options) },
    DateTimeFormat: { format: (day: Date | number = Date.now()) => date(new Date(day), locales, options) },
  };
  const own: Options = {
    ...known[name],
    formatToParts: (value: unknown) => [{ type: "literal", value: unknown(value) }],
    resolvedOptions: () =>
      differs(`Intl.${name}`, locales, options, { locale: localeOf(locales), timeZone: "UTC", ...options }),
  };
  return new Proxy(own, {
    get: (_own, key: string) => (key === "then" ? undefined : (own[key] ?? unknown)),
  });
}

export const Intl = new Proxy(
  {},
  {
    get: (_target, name) =>
      function (locales?: Locales, options: Options = {}) {
        return formatter(String(name), locales, options);
      },
  },
);

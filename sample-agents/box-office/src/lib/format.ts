const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
const calendar = new Intl.DateTimeFormat("en-US", { weekday: "long", month: "long", day: "numeric", timeZone: "UTC" });

export function money(cents: number): string {
  return dollars.format(cents / 100);
}

export function spokenDay(day: string): string {
  return calendar.format(new Date(day));
}

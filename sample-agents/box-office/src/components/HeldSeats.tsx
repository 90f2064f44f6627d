import { Rule, Rules, Section } from "@pinecall/agents";
import { money, spokenDay } from "@/lib/format";
import type { Hold } from "@/lib/types";

export function HeldSeats({ hold: { performance, seats, totalCents } }: { hold: Hold }) {
  return (
    <Section title="Held for ten minutes">
      <p>
        Seats {seats.join(", ")} for {performance.show} on {spokenDay(performance.day)}: {money(totalCents)} in all.
      </p>
      <Rules>
        <Rule>Read the seats and the total back, and ask for the name on the order.</Rule>
        <Rule>Place the order only after a clear yes.</Rule>
      </Rules>
    </Section>
  );
}

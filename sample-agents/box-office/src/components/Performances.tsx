import { Section } from "@pinecall/agents";
import prices from "#data/prices.json";
import { money, spokenDay } from "@/lib/format";
import type { Performance } from "@/lib/types";

export function Performances({ all, isSpoken }: { all: Performance[]; isSpoken: boolean }) {
  return (
    <Section title="On sale">
      {all.map(({ id, show, day, time, seatsLeft }) => (
        <p>
          {id}: {show}, {spokenDay(day)} at {time}, {seatsLeft} seats left.
        </p>
      ))}
      <p>
        A seat costs {money(prices.stalls)} in the stalls, {money(prices.circle)} in the circle and{" "}
        {money(prices.gallery)} in the gallery.
      </p>
      {isSpoken ? <p>Offer the two soonest, and never say their ids.</p> : <p>List them all, one a line.</p>}
    </Section>
  );
}

import { Example, Protocols, Rule, Rules, Section } from "@pinecall/agents";

import type BroadbandSupport from "./agent.js";
import type { Reading } from "./network.js";

const LineTest = ({ reading, restarts }: { reading: Reading; restarts: number }) => (
  <Section title="The line">
    <p>
      It tested {reading.verdict}, at {reading.mbps} of {reading.expectedMbps} megabits.
    </p>
    {reading.verdict !== "healthy" && restarts === 0 && <p>Ask whether you may restart the router.</p>}
    {reading.verdict !== "healthy" && restarts > 0 && <p>The router has been restarted. Do not restart it again.</p>}
  </Section>
);

export const SupportView = (agent: BroadbandSupport) => {
  const { stage, account, outage, reading, restarts, visit, credit, call } = agent;
  return (
    <>
      {stage === "verify" && (
        <Rules>
          <Rule>Ask for the account number and the postcode.</Rule>
          <Rule>Say nothing about any account until both match.</Rule>
        </Rules>
      )}
      {account && <p>The caller is {account.holder}, and is verified.</p>}
      {agent.remembers("works from home") && stage !== "wrap" && (
        <p>They depend on the line for work: offer free mobile data while it is down.</p>
      )}
      {outage && <p>Their exchange is down until about {outage}. Say so, and run no test.</p>}
      {stage === "diagnose" && !outage && !reading && <p>Test the line before you suggest anything.</p>}
      {reading && stage !== "wrap" && <LineTest reading={reading} restarts={restarts} />}
      {stage === "visit" && (
        <Protocols>
          <p>Offer the earliest engineer, and ask about stairs and dogs.</p>
          {call.channel === "phone" ? (
            <Example>I can send someone tomorrow morning. Would that suit?</Example>
          ) : (
            <p>List the times, and let them answer with a number.</p>
          )}
        </Protocols>
      )}
      {visit && <p>An engineer comes {visit}.</p>}
      {credit > 0 && <p>They have been credited ${credit}. Offer no more.</p>}
      {stage === "wrap" && <p>Sum up in one sentence, and ask whether there is anything else.</p>}
    </>
  );
};

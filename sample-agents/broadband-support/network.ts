// Stands in for the provider's billing and network systems.

export interface Account {
  holder: string;
  number: string;
  postcode: string;
  exchange: string;
  plan: "Fern 150" | "Fern 500";
}

export interface Reading {
  verdict: "healthy" | "slow" | "faulty";
  mbps: number;
  expectedMbps: number;
}

const ACCOUNTS: Account[] = [
  { holder: "Noor Halvorsen", number: "FW-20481", postcode: "40117", exchange: "Quarry Hill", plan: "Fern 500" },
  { holder: "Elias Brandt", number: "FW-31650", postcode: "40262", exchange: "Saltmarsh", plan: "Fern 150" },
  { holder: "Priya Okafor", number: "FW-47702", postcode: "40309", exchange: "Old Town", plan: "Fern 150" },
];

export const VISITS = ["tomorrow 8 to 12", "tomorrow 13 to 17", "Thursday 8 to 12", "Friday 13 to 17"];

export function accountOf(number: string, postcode: string): Account | undefined {
  return ACCOUNTS.find((account) => account.number === number.toUpperCase() && account.postcode === postcode);
}

/** The time at which the exchange should be back, if it is down. */
export function outageAt(exchange: string): string | null {
  return exchange === "Saltmarsh" ? "16:30" : null;
}

export async function measureLine(account: Account, restarts: number): Promise<Reading> {
  await new Promise((resolve) => setTimeout(resolve, 800));
  const expectedMbps = account.plan === "Fern 500" ? 500 : 150;
  if (account.exchange === "Quarry Hill") return { verdict: "faulty", mbps: 2, expectedMbps };
  return restarts > 0 ? { verdict: "healthy", mbps: 148, expectedMbps } : { verdict: "slow", mbps: 31, expectedMbps };
}

// Stands in for the clinic's booking system.

import records from "./records.json";

export interface Owner {
  name: string;
  phone: string;
  pet: string;
  visit: string | null;
}

export interface Slot {
  day: string;
  time: string;
  vet: string;
}

export function ownerByPhone(phone: string | undefined): Owner | null {
  const digits = phone?.replace(/\D/g, "").slice(-7);
  return records.owners.find((owner) => digits?.length === 7 && owner.phone.endsWith(digits)) ?? null;
}

export async function freeOn(day: string): Promise<Slot[]> {
  const free: Record<string, { time: string; vet: string }[]> = records.free;
  return (free[day] ?? []).map((slot) => ({ day, ...slot }));
}

export interface Performance {
  id: string;
  show: string;
  /** As YYYY-MM-DD. */
  day: string;
  time: string;
  seatsLeft: number;
}

export interface Hold {
  id: string;
  performance: Performance;
  seats: string[];
  totalCents: number;
}

export interface Order {
  reference: string;
  payUrl: string;
}

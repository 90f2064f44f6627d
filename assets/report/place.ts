// Each entry of the browser's history holds what the page showed there, for Back, Forward and a reload.

export interface Place {
  step: number;
  /** Only then is the step in the address. */
  isChosen: boolean;
  /** Among the step's requests. */
  request: number;
  /** Those that the reader picked. */
  tabs: string[];
  /** The link that was followed from here, among the page's. */
  leftBy: number | null;
}

export function rememberPlace(place: Place, way: "pushState" | "replaceState"): void {
  const address = location.href.replace(/#.*/, "") + (place.isChosen ? `#step-${place.step}` : "");
  try {
    history[way](place, "", address);
  } catch {
    // A sandboxed preview has no address to keep.
  }
}

/** Null at an address that was typed, or reached from another page. */
export function recallPlace(): Place | null {
  const place: Place | null = history.state;
  return place && (place.isChosen ? place.step : null) === stepIn(location.hash) ? place : null;
}

export function stepIn(address: string): number | null {
  const number = /#step-(\d+)$/.exec(address)?.[1];
  return number === undefined ? null : Number(number);
}

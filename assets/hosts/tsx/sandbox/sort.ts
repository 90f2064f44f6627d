// A comparison that never gives 0, as in `a.price > b.price ? 1 : -1`, leaves the order of equal items to the engine.
// Node sorts a short list by binary insertion, after the run that it starts with, and so does this.

import { NotServed } from "../inert.ts";

type Compare = (left: unknown, right: unknown) => number;

/** From this length on, Node merges runs. */
const SHORTEST_MERGED = 64;

const sort = Array.prototype.sort;

function sortShort(items: unknown[], compare: Compare): unknown[] {
  const isDescending = compare(items[1], items[0]) < 0;
  let run = 2;
  while (run < items.length && compare(items[run], items[run - 1]) < 0 === isDescending) run++;
  const sorted = items.slice(0, run);
  if (isDescending) sorted.reverse();
  for (const item of items.slice(run)) {
    let [left, right] = [0, sorted.length];
    while (left < right) {
      const middle = (left + right) >> 1;
      if (compare(item, sorted[middle]) < 0) right = middle;
      else left = middle + 1;
    }
    sorted.splice(left, 0, item);
  }
  return sorted;
}

function sortLong(items: unknown[], compare: Compare): unknown[] {
  sort.call(items, compare);
  for (let index = 1; index < items.length; index++) {
    const [before, item] = [items[index - 1], items[index]];
    if (before !== item && (Math.sign(compare(before, item)) || 0) !== -(Math.sign(compare(item, before)) || 0)) {
      throw new NotServed("the order that Node gives is not available: the comparison gives no 0 for equal items");
    }
  }
  return items;
}

// oxlint-disable-next-line no-extend-native
Array.prototype.sort = function (this: unknown[], compare?: Compare) {
  if (typeof compare !== "function" || !Array.isArray(this)) return sort.call(this, compare);
  const items = [...this].filter((item) => item !== undefined);
  if (items.length < 2) return sort.call(this, compare);
  const sorted = (items.length < SHORTEST_MERGED ? sortShort : sortLong)(items, compare);
  for (let index = 0; index < this.length; index++) this[index] = sorted[index];
  return this;
};

// oxlint-disable-next-line no-extend-native
Array.prototype.toSorted = function (this: unknown[], compare?: Compare) {
  return Array.from(this).sort(compare);
};

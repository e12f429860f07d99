/** Divides items, given in start order, wherever nothing ran for `pauseMs`. */
export function splitAtPauses<Item extends { startMs: number; endMs: number }>(
  items: readonly Item[],
  pauseMs: number,
): [Item, ...Item[]][] {
  const groups: [Item, ...Item[]][] = [];
  let busyUntil = Number.NEGATIVE_INFINITY;
  for (const item of items) {
    if (item.startMs - busyUntil >= pauseMs) groups.push([item]);
    else groups.at(-1)?.push(item);
    busyUntil = Math.max(busyUntil, item.endMs);
  }
  return groups;
}

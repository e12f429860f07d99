/** Up to this length, moving items one by one beats the cost of starting the engine's sort. */
const SHORT_LIST = 48;

/** A stable sort like `Array.prototype.sort`, several times quicker on the short, nearly ordered lists of a session. */
export function sortInPlace<Item>(items: Item[], compare: (a: Item, b: Item) => number): Item[] {
  if (items.length > SHORT_LIST) return items.sort(compare);
  for (let next = 1; next < items.length; next++) {
    const item = items[next] as Item;
    let at = next;
    for (; at > 0 && compare(items[at - 1] as Item, item) > 0; at--) items[at] = items[at - 1] as Item;
    items[at] = item;
  }
  return items;
}

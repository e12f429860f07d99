import type { Attributes, KeyLayout } from '../../spans/attributes.ts';

/** The attributes of one item: the rest of each key after the item's number, and its position. */
export type NumberedItem = ReadonlyMap<string, number>;

const inNumericOrder = new Intl.Collator('en', { numeric: true }).compare;

/** Finds the items of a list that is flattened into keys such as `prefix.10.name`, in numeric order. */
export function numberedItems(prefix: string): (attributes: Attributes) => readonly NumberedItem[] {
  const cache = new WeakMap<KeyLayout, NumberedItem[]>();
  return ({ layout }) => {
    const items = cache.get(layout) ?? findItems(layout, prefix);
    cache.set(layout, items);
    return items;
  };
}

function findItems(layout: KeyLayout, prefix: string): NumberedItem[] {
  const items = new Map<number, [string, number][]>();
  for (const [position, key] of layout.keys.entries()) {
    if (!key.startsWith(prefix)) continue;
    const number = Number.parseInt(key.slice(prefix.length), 10);
    if (Number.isNaN(number)) continue;
    const entries = items.get(number) ?? [];
    entries.push([key.slice(key.indexOf('.', prefix.length) + 1), position]);
    items.set(number, entries);
  }
  return [...items]
    .sort(([a], [b]) => a - b)
    .map(([, entries]) => new Map(entries.length > 2 ? entries.sort(([a], [b]) => inNumericOrder(a, b)) : entries));
}

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sortInPlace } from '../../src/collections/sort-in-place.ts';

test('sorts as the engine does, ties included, whether the list is short or long', () => {
  const byKey = (a, b) => a.key - b.key;
  fc.assert(
    fc.property(fc.array(fc.nat(9), { maxLength: 100, size: 'max' }), (keys) => {
      const items = keys.map((key, position) => ({ key, position }));
      expect(sortInPlace([...items], byKey)).toEqual(items.toSorted(byKey));
    }),
    { seed: 1 },
  );
});

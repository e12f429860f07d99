import fc from 'fast-check';
import { expect, test } from 'vitest';
import { useStore } from '../daily/store.ts';
import { CAPTURES, capture } from './support.ts';

const world = useStore();
const spans = CAPTURES.flatMap(capture);

/** The runs stored after each batch of span positions has been imported in turn. */
async function runsAfter(batches) {
  const tables = await world.db.rows(
    "SELECT name FROM system.tables WHERE database = currentDatabase() AND engine LIKE '%MergeTree'",
  );
  for (const { name } of tables) await world.db.command(`TRUNCATE TABLE ${name}`);
  for (const batch of batches) await world.send(batch.map((position) => spans[position]));
  return world.select('SELECT * FROM agent_runs ORDER BY run_id');
}

test('the stored runs are the same for any order, batching and repetition of the spans', async () => {
  const all = [...spans.keys()];
  const expected = await runsAfter([all]);
  expect(expected.length).toBeGreaterThan(50);
  const sent = fc.shuffledSubarray([...all, ...all.filter((position) => position % 3 === 0)], {
    minLength: all.length + Math.ceil(all.length / 3),
  });
  const cut = fc.integer({ min: 1, max: (all.length / 2) >> 0 });
  await fc.assert(
    fc.asyncProperty(sent, cut, cut, async (order, first, second) => {
      const batches = [order.slice(0, first), order.slice(first, first + second), order.slice(first + second)];
      expect(await runsAfter(batches)).toEqual(expected);
    }),
    { seed: 8, numRuns: 3, endOnFailure: true },
  );
}, 120_000);

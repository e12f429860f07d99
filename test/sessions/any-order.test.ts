import fc from 'fast-check';
import { expect, test } from 'vitest';
import { agentTurn } from '../support/requests.ts';
import { useWorld } from './world.ts';

const world = useWorld();

const ids = fc.record(
  {
    'session.id': fc.constantFrom('s1', 's2'),
    'gen_ai.conversation.id': fc.constantFrom('c1', 'c2'),
    'user.id': fc.constantFrom('u1', 'u2'),
  },
  { requiredKeys: [] },
);
const turns = fc.array(fc.record({ minute: fc.nat(150), root: ids, everywhere: ids, fails: fc.boolean() }), {
  minLength: 4,
  maxLength: 8,
});
const deliveries = fc.array(fc.record({ batch: fc.nat(5), again: fc.option(fc.nat(5), { freq: 2 }) }), {
  minLength: 32,
  maxLength: 32,
});
const waits = fc.array(fc.constantFrom(1, 20, 45), { minLength: 6, maxLength: 6 });

const tables = () =>
  Promise.all(
    ['sessions', 'session_traces', 'task_rows', 'agent_runs'].map((table) =>
      world.select(`SELECT * FROM ${table} ORDER BY ALL`),
    ),
  );

test('the rows depend on the set of spans alone, not on their order, lanes, repeats or lateness', {
  timeout: 180_000,
}, async () => {
  await fc.assert(
    fc.asyncProperty(turns, deliveries, waits, async (plan, delivery, pauses) => {
      const spans = plan.flatMap(({ minute, root, everywhere, fails }, index) =>
        agentTurn(`t${index}`, minute * 60, root, { everywhere, toolError: fails ? 'no such order' : undefined }),
      );
      await world.reset();
      await world.arrive(0, spans);
      await world.sweepAt(31);
      const clean = await tables();

      await world.reset();
      // A lane's clock is never ahead of the real one.
      world.origin -= 300 * 60_000;
      let minute = 0;
      for (const [batch, pause] of pauses.entries()) {
        const sent = spans.filter((_, index) => delivery[index].batch === batch || delivery[index].again === batch);
        await world.arrive(minute, sent, { lane: batch % 3 });
        minute += pause;
        await world.sweepAt(minute, { lanes: [batch % 3, (batch + 1) % 3] });
      }
      for (const lane of [2, 0, 1]) await world.sweepAt(minute + 31, { lanes: [lane] });
      expect(await tables()).toEqual(clean);
    }),
    { seed: 7, numRuns: 12, endOnFailure: true },
  );
});

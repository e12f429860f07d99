import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyse } from '../stretch/made-up.ts';
import { CAPTURES, capture, readFixture } from './support.ts';

test.each(CAPTURES)('%s gives what the mock model did', (name) => {
  const expected = JSON.parse(readFixture(`${name}.expect.json`));
  const stretch = analyse(capture(name));

  expect(stretch).toMatchObject(expected.totals);
  if (expected.sessions?.[0].user_id) expect(stretch.user_id).toBe(expected.sessions[0].user_id);
  expect(stretch.runs).toHaveLength(expected.agent_runs.length);
  for (const [index, run] of stretch.runs.entries()) {
    for (const [column, value] of Object.entries(expected.agent_runs[index])) {
      if (column === 'cost_usd') expect(run.cost_usd).toBeCloseTo(value, 9);
      else expect(value.any_of ?? [value], column).toContain(run[column]);
    }
  }
});

const spansOf = new Map(CAPTURES.map((name) => [name, capture(name)]));

/** A capture's name and some of its spans' positions, which is all that a failure then prints. */
const picked = (choose) =>
  fc.constantFrom(...CAPTURES).chain((name) => fc.tuple(fc.constant(name), choose([...spansOf.get(name).keys()])));
const analysePicked = ([name, positions]) => analyse(positions.map((position) => spansOf.get(name)[position]));

test('the rows are the same for any order of the spans', () => {
  const reordered = picked((all) => fc.shuffledSubarray(all, { minLength: all.length }));
  fc.assert(
    fc.property(reordered, (pick) => {
      expect(analysePicked(pick)).toEqual(analyse(spansOf.get(pick[0])));
    }),
    { seed: 1, numRuns: 400 },
  );
});

test('the rows are the same once the facts have been stored as JSON', () => {
  for (const spans of spansOf.values()) {
    expect(analyse(spans.map((span) => ({ ...span, facts: JSON.parse(JSON.stringify(span.facts)) })))).toEqual(
      analyse(spans),
    );
  }
});

test('losing spans never adds a call, and no call is in two runs', () => {
  const thinned = picked((all) => fc.subarray(all, { minLength: 1 }));
  fc.assert(
    fc.property(thinned, (pick) => {
      const [whole, part] = [analyse(spansOf.get(pick[0])), analysePicked(pick)];
      const inRuns = (column) => part.runs.reduce((sum, run) => sum + run[column], 0);
      expect(part.ai_calls).toBeLessThanOrEqual(whole.ai_calls);
      expect(part.tool_calls).toBeLessThanOrEqual(whole.tool_calls);
      expect(inRuns('tool_calls')).toBe(part.tool_calls);
      expect(inRuns('ai_calls')).toBeLessThanOrEqual(part.ai_calls);
    }),
    { seed: 2, numRuns: 1500 },
  );
});

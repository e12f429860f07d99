import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MINUTE, request, span, split } from './made-up.ts';

const HOUR = 60 * MINUTE;
const sizes = (stretches) => stretches.map((stretch) => stretch.length);
const ids = (stretches) => stretches.map((stretch) => stretch.map(({ spanId }) => spanId).sort());
const every = (seconds, count, make) => Array.from({ length: count }, (_, n) => make(1 + n * seconds));

test('a gap of 30 minutes, from the end of the last span, starts a stretch', () => {
  expect(sizes(split([span('a', 0, { took: 0 }), span('b', 30 * MINUTE)]))).toEqual([1, 1]);
  expect(sizes(split([span('a', 0, { took: 1 }), span('b', 30 * MINUTE)]))).toEqual([2]);
  expect(split([])).toEqual([]);
});

test.each([
  ['stated', (at) => [span('poll', at + (at % 7) * 20, { 'spanfold.background': true })]],
  ['detected', (at) => [span('poll', at)]],
  ['plain requests', (at) => [request(at, 200)]],
  [
    'with spans above and below them',
    (at) => {
      const server = request(at, 200, { kind: 2 });
      const poll = span('poll', at, { parent: server });
      return [server, poll, request(at, 200, { parent: poll })];
    },
  ],
])('timer events do not bridge a gap: %s', (_, tick) => {
  const returning = span('edit', HOUR);
  const stretches = split([span('open', 0), ...every(5 * MINUTE, 12, tick), returning]);
  expect(stretches.slice(1)).toEqual([[returning]]);
});

test('a session that never pauses is cut at 24 hours, and at a number of spans', () => {
  expect(sizes(split(every(20 * MINUTE, 150, (at) => span(`step ${at}`, at))))).toEqual([72, 72, 6]);
  expect(
    sizes(
      split(
        every(1, 25, (at) => span('a', at)),
        { stretches: { maxSpans: 10 } },
      ),
    ),
  ).toEqual([10, 10, 5]);
});

test('a span with a zero or skewed time joins the stretch of its trace', () => {
  const parent = span('save', 2 * HOUR);
  const zero = { ...span('zero', 0, { parent }), startMs: 0, endMs: 0 };
  const ahead = span('ahead', 365 * 24 * HOUR, { parent });
  expect(sizes(split([span('open', 0), parent, zero, ahead]))).toEqual([1, 3]);
});

test('the stretches are the same in any order, and from any cut onwards', () => {
  const settings = { stretches: { maxSpans: 6, maxDuration: '2h' } };
  const timing = fc.tuple(fc.nat(40), fc.nat(3), fc.boolean(), fc.nat());
  fc.assert(
    fc.property(fc.array(timing, { minLength: 1, maxLength: 40, size: 'max' }), (timings) => {
      const spans = timings.map(([slot, length, background], n) =>
        span(`step ${n}`, slot * 11 * MINUTE, { took: length * 9 * MINUTE, 'spanfold.background': background }),
      );
      const stretches = split(spans, settings);
      const shuffled = spans.toSorted((a, b) => timings[spans.indexOf(a)][3] - timings[spans.indexOf(b)][3]);
      expect(stretches.flat()).toHaveLength(spans.length);
      expect(ids(split(shuffled, settings))).toEqual(ids(stretches));
      for (let cut = 1; cut < stretches.length; cut++) {
        expect(ids(split(stretches.slice(cut), settings))).toEqual(ids(stretches.slice(cut)));
      }
    }),
    { seed: 4 },
  );
});

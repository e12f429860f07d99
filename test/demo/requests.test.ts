import { describe, expect, test } from 'vitest';
import { demoRequests } from '../../src/demo/requests.ts';

const DAY = 86_400_000;
const now = Date.UTC(2026, 5, 17, 15);
const plain = (attributes) => Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

describe('the sample traffic', () => {
  const spans = [...demoRequests({ now })].flatMap(({ resourceSpans }) =>
    resourceSpans.flatMap(({ resource, scopeSpans }) =>
      scopeSpans.flatMap((scope) =>
        scope.spans.map((span) => ({
          ...span,
          resource: plain(resource.attributes),
          attributes: plain(span.attributes),
          thrown: plain(span.events[0]?.attributes ?? [])['exception.type'],
          daysAgo: (now - Number(span.endTimeUnixNano) / 1e6) / DAY,
        })),
      ),
    ),
  );

  test('depends on the seed and the time alone', () => {
    const day = (seed) => [...demoRequests({ seed, now, days: 1 })];
    expect(day(5)).toEqual(day(5));
    expect(day(5)).not.toEqual(day(6));
  });

  test('is tens of thousands of spans over four weeks, none in the future', () => {
    expect(spans.length).toBeGreaterThan(20_000);
    expect(spans.length).toBeLessThan(60_000);
    expect(new Set(spans.map((span) => Math.floor(span.daysAgo)))).toEqual(new Set(Array(28).keys()));
  });

  test('has unique ids, and each child inside its parent', () => {
    const byId = new Map(spans.map((span) => [span.spanId, span]));
    expect(byId.size).toBe(spans.length);
    const strays = spans.filter((span) => {
      const parent = span.parentSpanId ? byId.get(span.parentSpanId) : span;
      return (
        parent?.traceId !== span.traceId ||
        parent.startTimeUnixNano > span.startTimeUnixNano ||
        parent.endTimeUnixNano < span.endTimeUnixNano
      );
    });
    expect(strays).toEqual([]);
  });

  test('has an error that came with the newest release, and one that is getting worse', () => {
    const releases = spans
      .filter((span) => span.thrown === 'RangeError')
      .map((span) => span.resource['service.version']);
    expect(new Set(releases)).toEqual(new Set(['2.7.0']));
    const timeoutsInWeek = (week) =>
      spans.filter((span) => span.thrown === 'BankFeedTimeoutError' && Math.floor(span.daysAgo / 7) === week).length;
    expect(timeoutsInWeek(2)).toBeGreaterThan(0);
    expect(timeoutsInWeek(0)).toBeGreaterThan(3 * timeoutsInWeek(2));
  });

  test('has an agent that reaches its step limit exactly when its search went to the archive', () => {
    const traces = (wanted) => new Set(spans.filter(wanted).map((span) => span.traceId));
    const atLimit = traces(
      ({ attributes }) =>
        attributes['gen_ai.agent.name'] === 'reconciler' &&
        attributes['gen_ai.response.finish_reasons']?.values[0].stringValue === 'tool-calls',
    );
    expect(atLimit.size).toBeGreaterThan(50);
    expect(atLimit).toEqual(traces(({ attributes }) => attributes['spanfold.decision.taken'] === 'archive'));
  });
});

import { createInterface } from 'node:readline';
import { operationName } from '../analysis/errors/index.ts';
import type { Database } from '../clickhouse/database.ts';
import { groupBy } from '../collections/group-by.ts';
import { Rank } from '../sessions/claim.ts';
import { byColumn } from '../sessions/stretch-rows.ts';
import { around, BUCKETS_PER_DAY, dayOfBucket } from './daily-days.ts';
import { type Changes, changedBuckets } from './daily-sessionless-changes.ts';

interface Refresh extends Changes {
  /** How many days before a bucket a stretch that covers it may have started. */
  stretchDays: number;
}

/** The traces of a bucket that hold the same span names. */
interface Shape {
  bucket: number;
  spans: [name: string, surface: string, service: string, environment: string][];
  calls: number[];
  traces: number;
  first_expiry: number;
}

interface Count {
  calls: number;
  traces: number;
}

const NEVER = 2 ** 32 - 1;

/** Names are masked here and not in SQL, so traces are first reduced to the few sets of names that they hold. */
async function* readShapes(db: Database, buckets: readonly number[], { stretchDays }: Refresh): AsyncGenerator<Shape> {
  const lines = await db.stream(
    `SELECT
      bucket, arrayMap(label -> splitByString('\\xFF', label), arraySort(label -> cityHash64(label), arrayDistinct(any(labels)))) AS spans,
      sumMap(kinds, arrayMap(nth -> toUInt8(nth = 1), arrayEnumerateUniq(ids, kinds))).2 AS calls,
      count() AS traces, toUInt32(min(expiry)) AS first_expiry
    FROM (
      SELECT bucket, labels, arrayMap(label -> cityHash64(label), labels) AS kinds, ids, expiry FROM (
        SELECT
          bucket, groupArray(concatWithSeparator('\\xFF', name, simpleJSONExtractString(digest, 'surface'), service, environment)) AS labels,
          groupArray(reinterpretAsUInt64(span_id)) AS ids, min(expires) AS expiry
        FROM span_rows
        WHERE bucket IN {buckets:Array(UInt32)} AND rank = ${Rank.trace} AND expires > now()
          AND trace_id NOT IN (SELECT trace_id FROM span_rows WHERE bucket IN {near:Array(UInt32)} AND notable)
          AND trace_id NOT IN (
            SELECT arrayJoin(trace_ids) FROM stretches
            WHERE intDiv(bucket, ${BUCKETS_PER_DAY}) IN {startDays:Array(UInt32)} AND last_bucket >= {first:UInt32})
        GROUP BY bucket, cityHash64(trace_id))
    ) GROUP BY bucket, arraySum(arrayDistinct(kinds))`,
    'JSONEachRow',
    {
      buckets,
      near: around(buckets, 1, 1),
      first: buckets[0],
      startDays: around(buckets.map(dayOfBucket), stretchDays, 0),
    },
  );
  for await (const line of createInterface({ input: lines })) yield JSON.parse(line);
}

function addShape(counts: Map<string, Count>, { bucket, spans, calls, traces }: Shape): void {
  const traceSurface = spans.find(([, surface]) => surface)?.[1] ?? '';
  const counted = new Set<Count>();
  for (const [position, [name, ownSurface, service, environment]] of spans.entries()) {
    const place = JSON.stringify([
      dayOfBucket(bucket),
      operationName(name),
      ownSurface || traceSurface,
      service,
      environment,
    ]);
    const count = counts.get(place) ?? { calls: 0, traces: 0 };
    counts.set(place, count);
    count.calls += calls[position] ?? 0;
    counted.add(count);
  }
  for (const count of counted) count.traces += traces;
}

async function countBuckets(db: Database, buckets: readonly number[], refresh: Refresh): Promise<void> {
  const parts = new Map(buckets.map((bucket) => [bucket, { expiry: NEVER, counts: new Map<string, Count>() }]));
  for await (const shape of readShapes(db, buckets, refresh)) {
    const part = parts.get(shape.bucket);
    if (!part) throw new Error(`counting the spans of no session failed: ${JSON.stringify(shape)}`);
    part.expiry = Math.min(part.expiry, shape.first_expiry);
    addShape(part.counts, shape);
  }
  const rows = [...parts].map(([bucket, { expiry, counts }]) => {
    const all = [...counts].map(([place, count]) => ({ place, user: 0, ...count }));
    return { bucket, slot: bucket, version: refresh.version, first_expiry: expiry, operations: byColumn(all) };
  });
  await db.insert('daily_parts', rows);
}

/**
 * A successful trace with no ids makes no session, yet its calls belong in an operation's totals, each trace as a user.
 * Counts them where they may have changed, and returns those days.
 */
export async function countSessionless(db: Database, refresh: Refresh): Promise<number[]> {
  const { stale, recent } = await changedBuckets(db, refresh);
  for (const ofDay of groupBy(stale, dayOfBucket).values()) await countBuckets(db, ofDay, refresh);
  return stale.concat(recent).map(dayOfBucket);
}

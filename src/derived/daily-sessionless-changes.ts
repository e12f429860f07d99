import type { Database } from '../clickhouse/database.ts';
import { Lane } from '../sessions/lanes.ts';
import { VISIBLE_WITHIN_MS } from '../sessions/stretch-rows.ts';
import { around, dayOfBucket } from './daily-days.ts';

/** A bucket whose spans of no session may have changed. Times are in milliseconds. */
interface Candidate {
  bucket: number;
  /** When the last of the spans that are due to be counted was inserted, or 0. */
  arrived: number;
  /** Whether a session's row for it has changed. */
  closed: number;
  /** Its last count took in all that was inserted before this time. */
  seenUntil: number;
  hasCalls: number;
}

export interface Changes {
  since: number;
  version: number;
  idleMs: number;
}

/**
 * Spans are due once they have waited as long as sessions do, so a bucket of live traffic is whole by then and counted
 * once. A bucket is left alone after some of its counted spans have expired, since counting again would lose them.
 */
function findCandidates(db: Database, { since, version, idleMs }: Changes): Promise<Candidate[]> {
  return db.rows<Candidate>(
    `WITH
      (SELECT maxMap(map(lane, toUInt64(greatest(swept_until, flushed_until)))) FROM lane_progress) AS swept,
      (
        SELECT groupArray((bucket, arrived, closed)) FROM (
          SELECT bucket, max(written) AS arrived, 0 AS closed FROM arrivals
          WHERE written >= intDiv({since:Int64}, 1000) - {idleMs:Int64} AND NOT notable
            AND (lane = ${Lane.imported} OR at <= swept[lane] OR written <= intDiv({version:Int64}, 1000) - {idleMs:Int64})
          GROUP BY bucket
          UNION ALL SELECT DISTINCT bucket, 0, 1 FROM stretches WHERE written > {since:UInt64}
        )
      ) AS changes
    SELECT bucket, arrived, closed, intDiv(counted, 1000) - ${VISIBLE_WITHIN_MS} AS seenUntil, hasCalls
    FROM (SELECT c.1 AS bucket, max(c.2) AS arrived, max(c.3) AS closed FROM (SELECT arrayJoin(changes) AS c) GROUP BY bucket) AS changed
    LEFT JOIN (
      SELECT bucket, version AS counted, notEmpty(operations.calls) AS hasCalls, first_expiry FROM daily_parts
      WHERE bucket IN (SELECT arrayJoin(changes).1) AND slot = bucket ORDER BY version DESC LIMIT 1 BY bucket
    ) AS known USING (bucket)
    WHERE (arrived > 0 OR hasCalls) AND NOT (hasCalls AND first_expiry <= now())
    ORDER BY bucket SETTINGS join_use_nulls = 0`,
    { since, version, idleMs: Math.ceil(idleMs) },
  );
}

/** Of these buckets, those that counted a trace which a session has taken since: one not yet known to need a session. */
async function lostTraces(db: Database, counted: readonly Candidate[], since: number): Promise<number[]> {
  if (counted.length === 0) return [];
  const buckets = counted.map(({ bucket }) => bucket);
  const rows = await db.rows<{ bucket: number; known: number }>(
    `SELECT plain AS bucket, max(known) AS known FROM (
      SELECT plain, minIfOrNull(claim_written, is_notable AND abs(toInt64(claim_bucket) - plain) <= 1) AS first, ifNull(first, ${Number.MAX_SAFE_INTEGER}) AS known
      FROM (
        SELECT trace, groupUniqArrayIf(bucket, NOT notable) AS plains, groupArray((bucket, notable, written)) AS claims
        FROM trace_claims
        WHERE day IN {days:Array(UInt32)} AND bucket IN {near:Array(UInt32)}
          AND trace IN (SELECT toFixedString(unhex(arrayJoin(trace_ids)), 16) FROM stretches WHERE written > {since:UInt64})
        GROUP BY trace
      )
      ARRAY JOIN plains AS plain ARRAY JOIN claims.1 AS claim_bucket, claims.2 AS is_notable, claims.3 AS claim_written
      GROUP BY trace, plain
    ) GROUP BY bucket`,
    { near: around(buckets, 1, 1), days: [0, ...around(buckets.map(dayOfBucket), 1, 1)], since },
  );
  const known = new Map(rows.map((row) => [row.bucket, row.known]));
  return counted.flatMap(({ bucket, seenUntil }) => ((known.get(bucket) ?? 0) >= seenUntil ? [bucket] : []));
}

/** The buckets whose spans of no session must be counted, and those counted by a refresh that may not have finished. */
export async function changedBuckets(db: Database, changes: Changes): Promise<{ stale: number[]; recent: number[] }> {
  const candidates = await findCandidates(db, changes);
  const hasNewSpans = ({ arrived, seenUntil }: Candidate) => arrived > 0 && arrived >= seenUntil;
  const suspects = candidates.filter((candidate) => candidate.closed && candidate.hasCalls && !hasNewSpans(candidate));
  const stale = candidates.filter(hasNewSpans).map(({ bucket }) => bucket);
  return {
    stale: stale.concat(await lostTraces(db, suspects, changes.since)).sort((a, b) => a - b),
    recent: candidates.flatMap(({ bucket, seenUntil }) => (seenUntil * 1000 > changes.since ? [bucket] : [])),
  };
}

import { type Database, type Parameters, valueTable } from '../clickhouse/database.ts';
import { inTraces } from '../sessions/stored-spans.ts';
import type { Change } from '../sessions/subject.ts';

interface Found extends Change {
  user: string;
}

function find(db: Database, condition: string, parameters: Parameters = {}): Promise<Found[]> {
  return db.rows<Found>(
    `SELECT DISTINCT trace_id AS traceId, claim, bucket, JSONExtractString(digest, 1, 'user') AS user
    FROM span_rows WHERE ${condition}`,
    parameters,
  );
}

const wholeTraces = (db: Database, spans: readonly Found[]) =>
  find(db, inTraces(new Set(spans.map((span) => span.traceId))));

/**
 * Where a person's traces are stored: those that name them, and those that name nobody in a session that is theirs alone.
 * `ids` are the forms in which their id may have been stored.
 */
export async function findTraces(db: Database, ids: readonly string[]): Promise<Change[]> {
  const named = await wholeTraces(db, await find(db, 'user IN {ids:Array(String)}', { ids }));
  const claims = new Set(named.map((span) => span.claim));
  const near = await wholeTraces(db, await find(db, `claim IN (${valueTable('claim UInt64', claims)})`));

  const theirs = new Set(named.map((span) => span.traceId));
  const others = new Set(near.filter(({ user, traceId }) => user && !theirs.has(traceId)).map((span) => span.traceId));
  const shared = new Set(near.filter((span) => others.has(span.traceId)).map((span) => span.claim));
  for (const { traceId, claim } of near) if (claims.has(claim) && !shared.has(claim)) theirs.add(traceId);
  return near.filter((span) => theirs.has(span.traceId));
}

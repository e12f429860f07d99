import { type Database, valueTable } from '../clickhouse/database.ts';
import { addTo } from '../collections/group-by.ts';
import type { Span } from '../spans/span.ts';
import { BUCKET_MS, DAY_MS } from './claim.ts';
import type { Place } from './due.ts';
import type { SessionPart } from './layout.ts';
import type { StoredSpan } from './stored-spans.ts';

/** How many days back a rated span is looked for. Most are recent, and the search reads every span id in its range. */
const SEARCH_DAYS = [1, 30];
/** A span that was never stored must not hold up the sweep, however much there is to search. */
const SEARCH_SECONDS = 5;
const SPAN_ID = /^[\da-f]{16}$/;

const ratedId = (span: Span): string | undefined => span.facts.feedback?.spanId;
const spanIds = (ids: Iterable<string>) => `SELECT toFixedString(unhex(id), 8) FROM (${valueTable('id String', ids)})`;

/** Returns a function that gives the feedback spans, of any session, that rate a span of one of these stretches. */
export async function findFeedback(
  db: Database,
  parts: readonly SessionPart[],
): Promise<(stretch: readonly Span[]) => Span[]> {
  const spans = parts.flatMap((part) => part.stretches).flat();
  const feedback: Span[] = spans.filter(ratedId);
  const anyStored = (await db.rows('SELECT 1 FROM ratings LIMIT 1')).length > 0;
  if (anyStored && spans.length > 0) {
    const query = `SELECT span FROM ratings WHERE rated_span IN (${valueTable(
      'id String',
      spans.map((span) => span.spanId),
    )})`;
    for (const row of await db.rows<{ span: string }>(query)) feedback.push(JSON.parse(row.span));
  }
  const byRated = new Map<string | undefined, Span[]>();
  const unique = new Map(feedback.toReversed().map((span) => [span.traceId + span.spanId, span]));
  for (const span of unique.values()) addTo(byRated, ratedId(span), span);
  return (stretch) => (byRated.size === 0 ? [] : stretch.flatMap((span) => byRated.get(span.spanId) ?? []));
}

/** The feedback spans of these sessions that rate a span outside their own stretch. */
export function outwardFeedback({ sessionId, subject, stretches }: SessionPart): StoredSpan[] {
  // Feedback with no ids of its own makes no session, and so is in no stretch.
  return (stretches.length > 0 ? stretches : [subject.spans.get(sessionId) ?? []]).flatMap((stretch) => {
    const feedback = stretch.filter((span) => SPAN_ID.test(ratedId(span) ?? ''));
    const own = new Set(feedback.length > 0 ? stretch.map((span) => span.spanId) : []);
    return feedback.filter((span) => !own.has(ratedId(span) as string));
  });
}

/**
 * Leaves the feedback where the rated spans' sessions will find it, and returns where those spans are.
 * One that has not arrived yet finds it when its own session closes.
 */
export async function passOn(db: Database, feedback: readonly StoredSpan[]): Promise<Place[]> {
  if (feedback.length === 0) return [];
  const rows = feedback.map((span) => ({
    rated_span: ratedId(span),
    trace_id: span.traceId,
    span_id: span.spanId,
    span: JSON.stringify(span),
    expires: span.expires,
  }));
  await db.insert('ratings', rows);

  const missing = new Set(rows.map((row) => row.rated_span as string));
  const days = new Set(feedback.map((span) => Math.floor((span.bucket * BUCKET_MS) / DAY_MS)));
  const found = [];
  for (const back of SEARCH_DAYS) {
    if (missing.size === 0) break;
    const partitions = [...days].map(
      (day) => `intDiv(bucket, ${DAY_MS / BUCKET_MS}) BETWEEN ${day - back} AND ${day + 1}`,
    );
    const places = await db.rows<Place & { id: string }>(`
      SELECT DISTINCT lower(hex(span_id)) AS id, claim, bucket, trace_id AS traceId, rank, toUInt32(span_rows.expires) AS expires FROM span_rows
      WHERE (${partitions.join(' OR ')}) AND span_id IN (${spanIds(missing)}) AND NOT superseded
      SETTINGS max_execution_time = ${SEARCH_SECONDS}, timeout_overflow_mode = 'break'`);
    for (const { id, ...place } of places) {
      missing.delete(id);
      found.push(place);
    }
  }
  return found;
}

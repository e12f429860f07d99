import type { StretchRow } from '../analysis/rows.ts';
import { type AnalysisSettings, splitStretches } from '../analysis/stretch/index.ts';
import { bucketOf, DAY_MS, makesSession } from './claim.ts';
import type { StoredSpan } from './stored-spans.ts';
import type { SlotRow } from './stretch-rows.ts';
import type { Subject } from './subject.ts';

/** One session's stretches around a change, ready for the analysis. */
export interface SessionPart {
  sessionId: string;
  subject: Subject;
  stretches: StoredSpan[][];
  /** Buckets whose rows stay as they are, because some of the spans behind them have expired. */
  frozen: Set<number>;
}

export function sessionParts(subject: Subject, settings: AnalysisSettings): SessionPart[] {
  const sessionIds = new Set([...subject.spans.keys(), ...subject.stored.map((row) => row.session_id)]);
  return [...sessionIds].map((sessionId) => {
    const all = subject.spans.get(sessionId) ?? [];
    const frozen = frozenBuckets(subject, all);
    const isBeforeCut = ({ startMs }: StoredSpan) =>
      startMs < subject.floorMs && startMs > subject.floorMs - 2 * DAY_MS;
    const spans = all.filter((span) => !frozen.has(span.bucket) && !isBeforeCut(span));
    const isSession = spans.some((span) => sessionId !== `trace:${span.traceId}` || makesSession(span));
    return {
      sessionId,
      subject,
      frozen,
      stretches: isSession ? (splitStretches(spans, settings) as StoredSpan[][]) : [],
    };
  });
}

function frozenBuckets({ stored }: Subject, spans: readonly StoredSpan[]): Set<number> {
  const frozen = new Set<number>();
  for (const { bucket: first, last_bucket: last, first_expiry, span_count } of stored) {
    if (span_count === 0 || first_expiry * 1000 > Date.now()) continue;
    if (spans.filter(({ bucket }) => bucket >= first && bucket <= last).length >= span_count) continue;
    for (let bucket = first; bucket <= last; bucket++) frozen.add(bucket);
  }
  return frozen;
}

/**
 * A row for every bucket that the session touches, empty where no stretch starts. So whatever an earlier or slower
 * analysis wrote for these spans has the key of one of these rows, and is replaced.
 */
export function slotRows(part: SessionPart, results: readonly StretchRow[], settings: AnalysisSettings): SlotRow[] {
  const { sessionId, subject, stretches, frozen } = part;
  const stored = subject.stored.filter((row) => row.session_id === sessionId);
  const lastExpiry = (items: readonly { expires: number }[]) =>
    items.reduce((last, item) => Math.max(last, item.expires), 0);
  // An empty row must outlive whatever it replaces.
  const expires = Math.max(subject.lastExpiry, lastExpiry(stored));
  const rows = new Map<number, SlotRow>();
  const rowAt = (bucket: number): SlotRow => {
    const row = rows.get(bucket) ?? {
      bucket,
      claim: subject.claim,
      session_id: sessionId,
      first_bucket: bucket,
      last_bucket: bucket,
      cut_time: 0,
      first_expiry: expires,
      expires,
      trace_ids: [],
    };
    rows.set(bucket, row);
    return row;
  };
  for (const bucket of [...subject.changed, ...stored.map((row) => row.bucket)]) rowAt(bucket);

  results.forEach((result, index) => {
    const spans = stretches[index] as StoredSpan[];
    const first = bucketOf(result.start_time);
    const last = bucketOf(Math.min(result.end_time, result.start_time + 2 * settings.stretches.maxDuration));
    const row = rowAt(first);
    const previousEnd = results[index - 1]?.end_time ?? subject.floorMs;
    if (!row.span_count && result.start_time - previousEnd < settings.stretches.gap) row.cut_time = result.start_time;
    for (const span of spans) {
      rowAt(span.bucket);
      row.first_expiry = Math.min(row.first_expiry, span.expires);
    }
    row.expires = Math.max(
      row.span_count ? row.expires : 0,
      lastExpiry(spans),
      lastExpiry(stored.filter((old) => old.bucket === first)),
    );
    row.trace_ids = [...new Set([...row.trace_ids, ...spans.map((span) => span.traceId)])].sort();
    Object.assign(row, row.span_count ? combine(row as StretchRow, result) : result);
    for (let bucket = first; bucket <= last; bucket++) {
      const covered = rowAt(bucket);
      covered.first_bucket = Math.min(covered.first_bucket, first);
      covered.last_bucket = Math.max(covered.last_bucket, last);
    }
  });
  return [...rows.values()].filter(
    ({ bucket }) => !frozen.has(bucket) && (bucket >= bucketOf(subject.floorMs) || bucket === 0),
  );
}

/** Two stretches start in one bucket when the first was cut. */
function combine(first: StretchRow, second: StretchRow): StretchRow {
  const combined: Record<string, unknown> = {};
  for (const [column, later] of Object.entries(second)) {
    const earlier = first[column as keyof StretchRow];
    if (Array.isArray(earlier)) combined[column] = earlier.concat(later);
    else if (typeof earlier === 'number' && typeof later === 'number') combined[column] = earlier + later;
    else combined[column] = earlier || (later ?? earlier);
  }
  const error_causes = { ...first.error_causes };
  for (const [cause, count] of Object.entries(second.error_causes))
    error_causes[cause] = (error_causes[cause] ?? 0) + count;
  const end_time = Math.max(first.end_time, second.end_time);
  return { ...(combined as unknown as StretchRow), start_time: first.start_time, end_time, error_causes };
}

import { ByteReader } from '../bytes/byte-reader.ts';
import { readInstant } from '../bytes/instant.ts';
import { type Database, valueTable } from '../clickhouse/database.ts';
import { labels } from '../otlp/decode-attributes.ts';
import type { SpanFacts } from '../spans/facts.ts';
import { type Span, spanTimes } from '../spans/span.ts';
import type { SpanError } from '../spans/span-error.ts';

const NO_PARENT = '0000000000000000';

/** A part of the tables' sort key: what one claim has in one bucket. */
export interface Slot {
  bucket: number;
  claim: number;
}

/** A row of `span_rows`. There may be several for one span until ClickHouse merges them. */
export interface StoredSpan extends Span, Slot {
  version: number;
  superseded: boolean;
  at: number;
  expires: number;
}

/** A condition on `span_rows` or `stretches` that their primary key answers. */
export function inSlots(slots: readonly Slot[]): string {
  const rows = slots.map(({ bucket, claim }) => `${bucket}\t${claim}`);
  const buckets = [...new Set(slots.map((slot) => slot.bucket))];
  return `bucket IN (${buckets.join() || 'NULL'}) AND (bucket, claim) IN (${valueTable('bucket UInt32, claim UInt64', rows)})`;
}

export const inTraces = (traceIds: Iterable<string>): string => `trace_id IN (${valueTable('id String', traceIds)})`;

export async function readStoredSpans(db: Database, condition: string): Promise<StoredSpan[]> {
  const reader = new ByteReader(
    await db.rowBinary(`
      SELECT bucket, claim, trace_id, span_id, parent_span_id, name, start_time, duration_ns,
        service, environment, release, digest, version, superseded, at, expires
      FROM span_rows PREWHERE ${condition} WHERE expires > now()`),
  );
  const spans: StoredSpan[] = [];
  while (reader.position < reader.bytes.length) spans.push(readRow(reader));
  return spans;
}

function readRow(reader: ByteReader): StoredSpan {
  const end = reader.bytes.length;
  const label = () => labels.read(reader, reader.contentEnd(end));
  const bucket = reader.uint32();
  const claim = reader.uint64();
  const traceId = reader.text(end, 'latin1');
  const spanId = reader.hex(8);
  const parent = reader.hex(8);
  const name = label();
  const { startMs, endMs } = spanTimes(readInstant(reader), reader.uint64());
  const service = label();
  const environment = label();
  const release = label();
  const digest: [SpanFacts, SpanError?] = JSON.parse(reader.text());
  return {
    traceId,
    spanId,
    parentSpanId: parent === NO_PARENT ? '' : parent,
    name,
    startMs,
    endMs,
    service,
    environment,
    release,
    facts: digest[0],
    error: digest.length > 1 ? digest[1] : undefined,
    bucket,
    claim,
    version: reader.uint32(),
    superseded: reader.varint() !== 0,
    at: reader.uint64(),
    expires: reader.uint32(),
  };
}

/** One row for each span of a trace, and the rows under other keys that a merge would never remove. */
export function withoutRepeats(rows: readonly StoredSpan[]): { spans: StoredSpan[]; strays: StoredSpan[] } {
  const best = new Map<string, StoredSpan>();
  for (const row of rows) {
    const rival = best.get(row.spanId);
    if (rival === undefined || preference(row, rival) > 0) best.set(row.spanId, row);
  }
  if (best.size === rows.length) return { spans: rows.filter((row) => !row.superseded), strays: [] };

  const keyOf = (row: StoredSpan) => `${row.spanId} ${row.bucket} ${row.claim}`;
  const settled = new Set([...best.values()].map(keyOf));
  const strays = rows
    .toSorted((a, b) => preference(b, a))
    .filter((row) => !settled.has(keyOf(row)) && settled.add(keyOf(row)) && !row.superseded);
  return { spans: [...best.values()].filter((row) => !row.superseded), strays };
}

/** As ClickHouse would choose. With equal versions the rows differ only when `reprocess` has read the span again. */
const preference = (a: StoredSpan, b: StoredSpan) =>
  a.version - b.version || a.at - b.at || Number(a.superseded) - Number(b.superseded) || a.claim - b.claim;

/** Hides rows of spans that are also stored under another key. */
export function supersede(db: Database, strays: readonly StoredSpan[]): Promise<void> {
  if (strays.length === 0) return Promise.resolve();
  const rows = strays.map((row) =>
    [row.bucket, row.claim, row.traceId, row.spanId, row.version, row.at, row.expires].join('\t'),
  );
  const structure =
    'bucket UInt32, claim UInt64, trace_id String, span_id String, version UInt32, at UInt64, expires UInt32';
  return db.command(`
    INSERT INTO span_rows (bucket, claim, trace_id, span_id, version, at, expires, digest, superseded)
    SELECT bucket, claim, trace_id, unhex(span_id), version, at, expires, '[{}]', 1 FROM (${valueTable(structure, rows)})`);
}

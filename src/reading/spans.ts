import { buildTree } from '../analysis/tree/index.ts';
import { bucketOf } from '../sessions/claim.ts';
import { readRawSpans } from '../sessions/raw-spans.ts';
import { inSlots, inTraces, readStoredSpans, type Slot, withoutRepeats } from '../sessions/stored-spans.ts';
import { type Clauses, contains, ORIGIN, orderBy, type Page, startsIn, where } from './conditions.ts';
import { type Filters, parseListQuery } from './filters.ts';
import { amongSlots } from './nested-rows.ts';
import type { Source } from './source.ts';
import { type SpanSummary, summariseSpan } from './span-summary.ts';

export interface TraceDetail {
  trace_id: string;
  /** Empty while its session is open. */
  session_ids: string[];
  /** Depth first, each span before those below it. */
  spans: (SpanSummary & { depth: number })[];
}

export interface SpanDetail extends SpanSummary {
  kind: number;
  status_code: number;
  status_message: string;
  scope_name: string;
  attributes: Record<string, string>;
  resource: Record<string, string>;
  events: { name: string; time: number; attributes: Record<string, string> }[];
  links: { trace_id: string; span_id: string }[];
}

const TRACE_ID = /^[\da-f]{32}$/;

const ofTraces = (ids: string) => `trace_id IN (${ids})
  AND (bucket, claim) IN (SELECT bucket, claim FROM trace_claims WHERE trace IN (SELECT toFixedString(unhex(id), 16) FROM (${ids}) WHERE match(id, '${TRACE_ID.source.replace('\\d', '0-9')}')))`;

const CLAUSES: Clauses<Filters<'spans'>> = {
  ...ORIGIN,
  release: 'release = ?',
  session_id: ofTraces('SELECT trace_id AS id FROM session_traces WHERE session_id = ?'),
  trace_id: ofTraces('SELECT lower(?) AS id'),
  name: 'name = ?',
  search: contains('name'),
  cause: 'error_cause = ?',
  has_error: "(error_cause != '') = ?",
  fingerprint: "error_cause != '' AND JSONExtractString(digest, 2, 'fingerprint') = ?",
  min_duration_ms: 'duration_ns >= ? * 1e6',
  max_duration_ms: 'duration_ns <= ? * 1e6',
};

type SpanKey = Slot & { trace_id: string; id: string };

/** It reads `span_rows` without FINAL, which can stop at the end of the page, and leaves out the repeats itself. */
export async function listSpans({ db, spansDb }: Source, given: unknown = {}): Promise<Page<SpanSummary>> {
  const query = parseListQuery('spans', given);
  const { sql, parameters } = where(query, CLAUSES, startsIn(query, 0), 'NOT superseded AND expires > now()');
  const order = orderBy({ ...query, sort: query.sort.replace('duration_ms', 'duration_ns') }, 'span_id');
  const end = query.offset + query.limit;
  let keys: SpanKey[] = [];
  for (let rows = 2 * end, isAll = false; keys.length <= end && !isAll; rows *= 4) {
    const found = await db.rows<SpanKey>(
      `SELECT bucket, claim, trace_id, lower(hex(span_id)) AS id FROM span_rows WHERE ${sql} ${order} LIMIT ${rows}`,
      parameters,
    );
    keys = [...new Map(found.map((key) => [key.trace_id + key.id, key])).values()];
    isAll = found.length < rows;
  }
  const onPage = keys.slice(query.offset, end);
  const ids = onPage.map(({ id }) => `unhex('${id}')`).join();
  const stored = ids ? await readStoredSpans(spansDb, `${inSlots(onPage)} AND span_id IN (${ids})`) : [];
  const spans = new Map(stored.sort((a, b) => a.version - b.version).map((span) => [span.traceId + span.spanId, span]));
  const rows = onPage.flatMap((key) => spans.get(key.trace_id + key.id) ?? []).map(summariseSpan);
  return { rows, total: null, nextOffset: keys.length > end ? end : null };
}

async function readTrace({ db, spansDb }: Source, traceId: string) {
  if (!TRACE_ID.test(traceId)) return [];
  const slots = await db.rows<Slot>(
    'SELECT DISTINCT bucket, claim FROM trace_claims WHERE trace = toFixedString(unhex({traceId:String}), 16)',
    { traceId },
  );
  if (slots.length === 0) return [];
  return withoutRepeats(await readStoredSpans(spansDb, `${inSlots(slots)} AND ${inTraces([traceId])}`)).spans;
}

export async function getTrace(source: Source, traceId: string): Promise<TraceDetail | undefined> {
  const stored = await readTrace(source, traceId);
  if (stored.length === 0) return undefined;
  const { nodes } = buildTree(stored, source.settings.traces);
  const depths: number[] = [];
  for (const { index, parent } of nodes) depths[index] = parent ? (depths[parent.index] as number) + 1 : 0;
  const last = stored.reduce((latest, span) => Math.max(latest, span.bucket), 0);
  const first = stored.reduce((earliest, span) => Math.min(earliest, span.bucket), last);
  const sessions = await source.db.rows<{ session_id: string }>(
    `SELECT DISTINCT session_id FROM stretches FINAL
    WHERE bucket BETWEEN {from:Int64} AND {last:UInt32} AND claim IN {claims:Array(UInt64)} AND has(trace_ids, {traceId:String})`,
    {
      from: first - bucketOf(source.settings.stretches.maxDuration) - 1,
      last,
      claims: [...new Set(stored.map((span) => span.claim))],
      traceId,
    },
  );
  return {
    trace_id: traceId,
    session_ids: sessions.map((row) => row.session_id),
    spans: nodes.map(({ span, index }) => ({ ...summariseSpan(span), depth: depths[index] as number })),
  };
}

export async function getSpan(source: Source, traceId: string, spanId: string): Promise<SpanDetail | undefined> {
  const span = (await readTrace(source, traceId)).find((other) => other.spanId === spanId);
  if (!span) return undefined;
  const condition = `${amongSlots([span])} AND ${inTraces([span.traceId])} AND span_id = unhex('${span.spanId}')`;
  const [raw] = await readRawSpans(source.spansDb, condition);
  if (!raw) return undefined;
  return {
    ...summariseSpan(span),
    kind: raw.kind,
    status_code: raw.statusCode,
    status_message: raw.statusMessage,
    scope_name: raw.source.scopeName,
    attributes: raw.attributes.toRecord(),
    resource: raw.source.resource.toRecord(),
    events: raw.events.map(({ name, time, attributes }) => ({
      name,
      time: time.ms,
      attributes: attributes.toRecord(),
    })),
    links: raw.links.map((link) => ({ trace_id: link.traceId, span_id: link.spanId })),
  };
}

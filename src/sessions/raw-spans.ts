import { ByteCache } from '../bytes/byte-cache.ts';
import { ByteReader } from '../bytes/byte-reader.ts';
import { NO_TIME, readInstant } from '../bytes/instant.ts';
import type { Database } from '../clickhouse/database.ts';
import { Attributes, KeyLayout, splitFields } from '../spans/attributes.ts';
import type { Instant, RawSpan, SpanLink } from '../spans/raw-span.ts';

const layouts = new ByteCache((keys) => new KeyLayout(splitFields(keys)));

/** The stored spans that meet a condition on `span_rows`, whole, as they were received. */
export async function readRawSpans(db: Database, condition: string): Promise<(RawSpan & { expires: number })[]> {
  const reader = new ByteReader(
    await db.rowBinary(`
      SELECT trace_id, lower(hex(span_id)), if(empty(parent_span_id), '', lower(hex(parent_span_id))), trace_state, name,
        toUInt32(kind), toUInt32(status_code), status_message, attribute_keys, attribute_values,
        arrayZip(event_names, event_times, event_keys, event_values), links,
        resource_keys, resource_values, scope_name, scope_version, expires, start_time, duration_ns
      FROM span_rows FINAL WHERE (${condition}) AND NOT superseded AND expires > now()`),
  );
  const attributes = () =>
    Attributes.fromStored(layouts.read(reader, reader.contentEnd(reader.bytes.length)), reader.content());
  const spans = [];
  while (reader.position < reader.bytes.length) {
    const span = {
      traceId: reader.text(),
      spanId: reader.text(),
      parentSpanId: reader.text(),
      traceState: reader.text(),
      name: reader.text(),
      kind: reader.uint32(),
      statusCode: reader.uint32(),
      statusMessage: reader.text(),
      attributes: attributes(),
      events: Array.from({ length: reader.varint() }, () => ({
        name: reader.text(),
        time: readInstant(reader),
        attributes: attributes(),
      })),
      links: parseLinks(reader.text()),
      source: { resource: attributes(), scopeName: reader.text(), scopeVersion: reader.text() },
      expires: reader.uint32(),
      start: readInstant(reader),
      end: NO_TIME,
    };
    span.end = later(span.start, reader.uint64());
    spans.push(span);
  }
  return spans;
}

function later({ ms, nanos }: Instant, durationNanos: number): Instant {
  return { ms: ms + Math.floor((nanos + durationNanos) / 1e6), nanos: (nanos + durationNanos) % 1e6 };
}

function parseLinks(json: string): SpanLink[] {
  const links: [string, string, string, Record<string, string>][] = JSON.parse(json || '[]');
  return links.map(([traceId, spanId, traceState, values]) => ({
    traceId,
    spanId,
    traceState,
    attributes: Attributes.from(values),
  }));
}

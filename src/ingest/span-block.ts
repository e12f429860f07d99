import { crc32 } from 'node:zlib';
import type { ByteWriter } from '../bytes/byte-writer.ts';
import { writeInstant } from '../bytes/instant.ts';
import { array, dictionary, NativeBlock, plain } from '../clickhouse/native-block.ts';
import { bucketOf, type Claim, claimKey, makesSession, Rank } from '../sessions/claim.ts';
import { Activity } from '../sessions/lanes.ts';
import type { Attributes, KeyLayout } from '../spans/attributes.ts';
import { durationNanos, type RawSpan, type SpanEvent, SpanKind, StatusCode } from '../spans/raw-span.ts';
import type { Span } from '../spans/span.ts';

/** How a span reached the store. */
export interface Arrival {
  lane: number;
  /** The lane's clock, in milliseconds. */
  at: number;
  /** Seconds since 1970. */
  expires: number;
}

export interface SpanRow {
  raw: RawSpan;
  span: Span;
  claim: Claim;
  arrival: Arrival;
}

const writeText = (writer: ByteWriter, value: string) => writer.text(value);
const writeKeys = (writer: ByteWriter, layout: KeyLayout) => writer.content(layout.bytes);
const writeValues = (writer: ByteWriter, attributes: Attributes) => writer.content(attributes.storedValues());

const byte = (read: (row: SpanRow) => number) => plain<SpanRow>('UInt8', (writer, row) => writer.byte(read(row)));
const uint32 = (read: (row: SpanRow) => number, type = 'UInt32') =>
  plain<SpanRow>(type, (writer, row) => writer.uint32(read(row)));
const uint64 = (read: (row: SpanRow) => number) => plain<SpanRow>('UInt64', (writer, row) => writer.uint64(read(row)));
const text = (read: (row: SpanRow) => string) => plain<SpanRow>('String', (writer, row) => writer.text(read(row)));
const label = (read: (row: SpanRow) => string) => dictionary(read, writeText);
const spanId = (read: (row: SpanRow) => string) =>
  plain<SpanRow>('FixedString(8)', (writer, row) => writer.hex(read(row) || '0000000000000000'));
const events = (type: string, write: (writer: ByteWriter, event: SpanEvent) => void) =>
  array(type, ({ raw }: SpanRow) => raw.events, write);

/** The columns of `span_rows`, which migration 1 explains. */
export function createSpanBlock(): NativeBlock<SpanRow> {
  return new NativeBlock<SpanRow>({
    bucket: uint32(({ span }) => bucketOf(span.startMs)),
    claim: uint64(({ claim }) => claimKey(claim.sessionId)),
    trace_id: text(({ raw }) => raw.traceId),
    span_id: spanId(({ raw }) => raw.spanId),
    parent_span_id: spanId(({ raw }) => raw.parentSpanId),
    name: label(({ raw }) => raw.name),
    start_time: plain('DateTime64(9)', (writer, { raw }) => writeInstant(writer, raw.start)),
    duration_ns: uint64(({ raw }) => durationNanos(raw)),
    service: label(({ span }) => span.service),
    environment: label(({ span }) => span.environment),
    release: label(({ span }) => span.release),
    digest: text(({ span }) => JSON.stringify(span.error ? [span.facts, span.error] : [span.facts])),
    version: uint32(({ raw }) => versionOf(raw)),
    lane: uint32(({ arrival }) => arrival.lane, 'Int32'),
    at: uint64(({ arrival }) => arrival.at),
    expires: uint32(({ arrival }) => arrival.expires, 'DateTime'),
    rank: byte(({ claim }) => claim.rank),
    notable: byte(({ claim, span }) => Number(claim.rank > Rank.trace || makesSession(span) || !!span.facts.feedback)),
    activity: byte(activityOf),
    error_cause: label(({ span }) => span.error?.cause ?? ''),
    kind: byte(({ raw }) => Math.min(raw.kind, 0xff)),
    status_code: byte(({ raw }) => Math.min(raw.statusCode, 0xff)),
    status_message: text(({ raw }) => raw.statusMessage),
    trace_state: text(({ raw }) => raw.traceState),
    scope_name: label(({ raw }) => raw.source.scopeName),
    scope_version: label(({ raw }) => raw.source.scopeVersion),
    resource_keys: dictionary(({ raw }) => raw.source.resource.layout, writeKeys),
    resource_values: dictionary(({ raw }) => raw.source.resource, writeValues),
    attribute_keys: dictionary(({ raw }) => raw.attributes.layout, writeKeys),
    attribute_values: plain('String', (writer, { raw }) => writeValues(writer, raw.attributes)),
    event_times: events('DateTime64(9)', (writer, event) => writeInstant(writer, event.time)),
    event_names: events('String', (writer, event) => writer.text(event.name)),
    event_keys: events('String', (writer, event) => writeKeys(writer, event.attributes.layout)),
    event_values: events('String', (writer, event) => writeValues(writer, event.attributes)),
    links: text(({ raw }) => linksJson(raw)),
  });
}

/**
 * Of two spans with the same ids, the one with the higher version is kept, whichever came first:
 * one that ended, then one that failed, then the one that says more, then by a checksum.
 */
function versionOf(raw: RawSpan): number {
  const duration = durationNanos(raw);
  const detail = Math.min(raw.attributes.layout.keys.length + raw.events.length + raw.statusCode, 0x3fff);
  const seed =
    raw.start.ms * 31 + raw.start.nanos + (duration % 65_521) * 7 + raw.name.length + raw.statusMessage.length;
  const checksum = crc32(raw.attributes.storedValues(), seed >>> 0) & 0xffff;
  return (
    (Number(duration > 0) * 2 + Number(raw.statusCode === StatusCode.error)) * 2 ** 30 + detail * 2 ** 16 + checksum
  );
}

function activityOf({ raw, span: { facts }, claim }: SpanRow): number {
  if (facts.background) return Activity.quiet;
  if (claim.rank === Rank.trace || (facts.role !== 'app' && facts.role !== 'plumbing')) return Activity.work;
  const isInnerPlumbing = facts.role === 'plumbing' && raw.parentSpanId !== '' && raw.kind !== SpanKind.server;
  return isInnerPlumbing ? Activity.quiet : Activity.event;
}

function linksJson({ links }: RawSpan): string {
  if (links.length === 0) return '';
  return JSON.stringify(links.map((link) => [link.traceId, link.spanId, link.traceState, link.attributes.toRecord()]));
}

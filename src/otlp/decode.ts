import { ByteCache } from '../bytes/byte-cache.ts';
import { ByteReader, MalformedInput } from '../bytes/byte-reader.ts';
import { ByteWriter } from '../bytes/byte-writer.ts';
import { NO_TIME, readInstant } from '../bytes/instant.ts';
import { NO_ATTRIBUTES } from '../spans/attributes.ts';
import type { RawSpan, SpanEvent, SpanLink, SpanSource } from '../spans/raw-span.ts';
import { decodeAttributes, labels } from './decode-attributes.ts';
import { eachField, visitSpans } from './envelope.ts';
import { ID_BYTES } from './ids.ts';
import { EVENT, LINK, RESOURCE, RESOURCE_SPANS, SCOPE, SCOPE_SPANS, SPAN, STATUS } from './tags.ts';

const NONE: readonly never[] = [];

const resources = new ByteCache((header) => {
  const reader = new ByteReader(header);
  let attributes = NO_ATTRIBUTES;
  eachField(reader, header.length, RESOURCE_SPANS.resource, (end) => {
    attributes = decodeAttributes(reader, end, RESOURCE.attributes, new ByteWriter(header.length));
  });
  return attributes;
});

const scopes = new ByteCache((header) => {
  const reader = new ByteReader(header);
  const scope = { scopeName: '', scopeVersion: '' };
  eachField(reader, header.length, SCOPE_SPANS.scope, (end) => {
    while (reader.position < end) {
      const tag = reader.varint();
      if (tag === SCOPE.name) scope.scopeName = reader.text(end);
      else if (tag === SCOPE.version) scope.scopeVersion = reader.text(end);
      else reader.skip(tag, end);
    }
  });
  return scope;
});

/**
 * The spans of a request that a receiver has cleaned. Their attribute values are written to `values`,
 * so they last until the caller uses that again.
 */
export function decodeRequest(request: Buffer, values = new ByteWriter(request.length)): RawSpan[] {
  const spans: RawSpan[] = [];
  visitSpans(request, {
    resources,
    scopes,
    enter(resource, { scopeName, scopeVersion }) {
      const source = { resource, scopeName, scopeVersion };
      return (reader, end) => spans.push(decodeSpan(reader, end, source, values));
    },
  });
  return spans;
}

function decodeSpan(reader: ByteReader, end: number, source: SpanSource, values: ByteWriter): RawSpan {
  const span: RawSpan = {
    traceId: '',
    spanId: '',
    parentSpanId: '',
    traceState: '',
    name: '',
    kind: 0,
    start: NO_TIME,
    end: NO_TIME,
    statusCode: 0,
    statusMessage: '',
    attributes: NO_ATTRIBUTES,
    events: NONE,
    links: NONE,
    source,
  };
  let events: SpanEvent[] | undefined;
  let links: SpanLink[] | undefined;
  let attributesStart = end;
  let attributesEnd = end;
  while (reader.position < end) {
    const fieldStart = reader.position;
    const tag = reader.varint();
    if (tag === SPAN.attributes) {
      if (fieldStart < attributesStart) attributesStart = fieldStart;
      attributesEnd = reader.position = reader.contentEnd(end);
    } else if (tag === SPAN.traceId) span.traceId = reader.text(end, 'hex');
    else if (tag === SPAN.spanId) span.spanId = reader.text(end, 'hex');
    else if (tag === SPAN.parentSpanId) span.parentSpanId = reader.text(end, 'hex');
    else if (tag === SPAN.name) span.name = labels.read(reader, reader.contentEnd(end));
    else if (tag === SPAN.kind) span.kind = reader.varint();
    else if (tag === SPAN.startTimeUnixNano) span.start = readInstant(reader);
    else if (tag === SPAN.endTimeUnixNano) span.end = readInstant(reader);
    else if (tag === SPAN.status) decodeStatus(reader, reader.contentEnd(end), span);
    else if (tag === SPAN.traceState) span.traceState = reader.text(end);
    else if (tag === SPAN.events) {
      span.events = events ??= [];
      events.push(decodeEvent(reader, reader.contentEnd(end), values));
    } else if (tag === SPAN.links) {
      span.links = links ??= [];
      links.push(decodeLink(reader, reader.contentEnd(end), values));
    } else reader.skip(tag, end);
  }
  const parentIsSound = span.parentSpanId === '' || span.parentSpanId.length === ID_BYTES.spanId * 2;
  if (span.traceId.length !== ID_BYTES.traceId * 2 || span.spanId.length !== ID_BYTES.spanId * 2 || !parentIsSound) {
    throw new MalformedInput('a span has an id of the wrong length');
  }
  reader.position = attributesStart;
  span.attributes = decodeAttributes(reader, attributesEnd, SPAN.attributes, values);
  return span;
}

function decodeStatus(reader: ByteReader, end: number, span: RawSpan): void {
  while (reader.position < end) {
    const tag = reader.varint();
    if (tag === STATUS.code) span.statusCode = reader.varint();
    else if (tag === STATUS.message) span.statusMessage = reader.text(end);
    else reader.skip(tag, end);
  }
}

function decodeEvent(reader: ByteReader, end: number, values: ByteWriter): SpanEvent {
  const start = reader.position;
  const event = { name: '', time: NO_TIME, attributes: decodeAttributes(reader, end, EVENT.attributes, values) };
  for (reader.position = start; reader.position < end; ) {
    const tag = reader.varint();
    if (tag === EVENT.name) event.name = labels.read(reader, reader.contentEnd(end));
    else if (tag === EVENT.timeUnixNano) event.time = readInstant(reader);
    else reader.skip(tag, end);
  }
  return event;
}

function decodeLink(reader: ByteReader, end: number, values: ByteWriter): SpanLink {
  const start = reader.position;
  const attributes = decodeAttributes(reader, end, LINK.attributes, values);
  const link = { traceId: '', spanId: '', traceState: '', attributes };
  for (reader.position = start; reader.position < end; ) {
    const tag = reader.varint();
    if (tag === LINK.traceId) link.traceId = reader.text(end, 'hex');
    else if (tag === LINK.spanId) link.spanId = reader.text(end, 'hex');
    else if (tag === LINK.traceState) link.traceState = reader.text(end);
    else reader.skip(tag, end);
  }
  return link;
}

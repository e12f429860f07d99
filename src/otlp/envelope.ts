import type { ByteCache } from '../bytes/byte-cache.ts';
import { ByteReader, MalformedInput } from '../bytes/byte-reader.ts';
import { ByteWriter, varintSize } from '../bytes/byte-writer.ts';
import { groupBy } from '../collections/group-by.ts';
import { REQUEST, RESOURCE_SPANS, SCOPE_SPANS } from './tags.ts';

/** One encoded span and the encoded fields that stood around it: its resource, its scope and their schema URLs. */
export interface EncodedSpan {
  resource: Buffer;
  scope: Buffer;
  bytes: Buffer;
  start: number;
  end: number;
}

export interface EnvelopeVisitor<Resource, Scope> {
  /** Reads the fields of a `ResourceSpans` other than its scopes. */
  resources: ByteCache<Resource>;
  /** Reads the fields of a `ScopeSpans` other than its spans. */
  scopes: ByteCache<Scope>;
  /** Returns what to call for each span of the scope, with the reader at the span's first field. */
  enter(resource: Resource, scope: Scope): (reader: ByteReader, end: number) => void;
}

/** Walks an `ExportTraceServiceRequest` down to its spans. */
export function visitSpans<Resource, Scope>(request: Buffer, visitor: EnvelopeVisitor<Resource, Scope>): void {
  const reader = new ByteReader(request);
  eachField(reader, request.length, REQUEST.resourceSpans, (resourceEnd) => {
    const resource = readHeader(reader, resourceEnd, RESOURCE_SPANS.scopeSpans, visitor.resources);
    eachField(reader, resourceEnd, RESOURCE_SPANS.scopeSpans, (scopeEnd) => {
      const visit = visitor.enter(resource, readHeader(reader, scopeEnd, SCOPE_SPANS.spans, visitor.scopes));
      eachField(reader, scopeEnd, SCOPE_SPANS.spans, (spanEnd) => visit(reader, spanEnd));
    });
  });
}

/** Calls `visit` with the reader at the content of each length-prefixed field that has this tag. */
export function eachField(reader: ByteReader, end: number, wanted: number, visit: (end: number) => void): void {
  while (reader.position < end) {
    const tag = reader.varint();
    if (tag === wanted) {
      const fieldEnd = reader.contentEnd(end);
      visit(fieldEnd);
      reader.position = fieldEnd;
    } else if (tag >>> 3 === wanted >>> 3) throw new MalformedInput(`invalid OTLP: field ${tag >>> 3} is no message`);
    else reader.skip(tag, end);
  }
}

const header = new ByteWriter();

/** Protobuf allows fields in any order, so a header is gathered before the children are read. */
function readHeader<Value>(reader: ByteReader, end: number, childTag: number, cache: ByteCache<Value>): Value {
  const start = reader.position;
  header.length = 0;
  while (reader.position < end) {
    const fieldStart = reader.position;
    const tag = reader.varint();
    reader.skip(tag, end);
    if (tag !== childTag) header.append(reader.bytes, fieldStart, reader.position);
  }
  reader.position = start;
  return cache.read(new ByteReader(header.bytes), header.length);
}

/** The spans as one `ExportTraceServiceRequest`, with each resource and scope written once. */
export const encodeRequest = (spans: readonly EncodedSpan[]): Buffer => Buffer.from(borrowRequest(spans));

const writer = new ByteWriter();

/** The same in a buffer that the next call uses again, which spares the collector on the hot path. */
export function borrowRequest(spans: readonly EncodedSpan[]): Buffer {
  const resources = [...groupBy(spans, (span) => span.resource)].map(([resource, ofResource]) => {
    const scopes = [...groupBy(ofResource, (span) => span.scope)].map(([scope, ofScope]) => ({
      scope,
      ofScope,
      size: ofScope.reduce((size, span) => size + fieldSize(span.end - span.start), scope.length),
    }));
    return { resource, scopes, size: scopes.reduce((size, scope) => size + fieldSize(scope.size), resource.length) };
  });
  writer.length = 0;
  for (const { resource, scopes, size } of resources) {
    openField(REQUEST.resourceSpans, size, resource);
    for (const { scope, ofScope, size } of scopes) {
      openField(RESOURCE_SPANS.scopeSpans, size, scope);
      for (const span of ofScope) {
        writer.byte(SCOPE_SPANS.spans);
        writer.content(span.bytes, span.start, span.end);
      }
    }
  }
  return writer.written();
}

function openField(tag: number, size: number, firstFields: Buffer): void {
  writer.byte(tag);
  writer.varint(size);
  writer.append(firstFields);
}

const fieldSize = (contentSize: number) => 1 + varintSize(contentSize) + contentSize;

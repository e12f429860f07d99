import { ByteReader } from '../bytes/byte-reader.ts';
import { type EncodedSpan, eachField, encodeRequest } from '../otlp/envelope.ts';
import { REQUEST, RESOURCE_SPANS, SCOPE_SPANS } from '../otlp/tags.ts';

/** An `ExportTraceServiceRequest` and the number of spans in it. */
export interface Parcel {
  request: Buffer;
  spans: number;
}

/** The spans in requests of at most `maxBytes` each. A span that is larger travels alone. */
export function toParcels(spans: readonly EncodedSpan[], maxBytes: number): Parcel[] {
  const request = encodeRequest(spans);
  if (request.length <= maxBytes || spans.length === 1) return [{ request, spans: spans.length }];
  const half = spans.length >> 1;
  return toParcels(spans.slice(0, half), maxBytes).concat(toParcels(spans.slice(half), maxBytes));
}

/** Throws if the request is corrupt. */
export function asParcel(request: Buffer): Parcel {
  const reader = new ByteReader(request);
  let spans = 0;
  eachField(reader, request.length, REQUEST.resourceSpans, (resourceEnd) =>
    eachField(reader, resourceEnd, RESOURCE_SPANS.scopeSpans, (scopeEnd) =>
      eachField(reader, scopeEnd, SCOPE_SPANS.spans, () => spans++),
    ),
  );
  return { request, spans };
}

/** Encoded requests laid end to end are one request. */
export function joinParcels(parcels: readonly Parcel[]): Parcel {
  return {
    request: Buffer.concat(parcels.map(({ request }) => request)),
    spans: parcels.reduce((total, { spans }) => total + spans, 0),
  };
}

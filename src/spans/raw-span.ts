import type { Attributes } from './attributes.ts';

export const SpanKind = { unspecified: 0, internal: 1, server: 2, client: 3, producer: 4, consumer: 5 } as const;
export const StatusCode = { unset: 0, ok: 1, error: 2 } as const;

/** A point in time: whole milliseconds since 1970 and the nanoseconds past them, since one number cannot hold both. */
export interface Instant {
  ms: number;
  nanos: number;
}

export interface SpanEvent {
  name: string;
  time: Instant;
  attributes: Attributes;
}

export interface SpanLink {
  traceId: string;
  spanId: string;
  traceState: string;
  attributes: Attributes;
}

/** What emitted a span. The spans of one scope in a request share this object. */
export interface SpanSource {
  resource: Attributes;
  scopeName: string;
  scopeVersion: string;
}

/** A span as its SDK sent it, after redaction. Ids are lower-case hex; a root's parent is `''`. */
export interface RawSpan {
  traceId: string;
  spanId: string;
  parentSpanId: string;
  traceState: string;
  name: string;
  kind: number;
  start: Instant;
  end: Instant;
  statusCode: number;
  statusMessage: string;
  attributes: Attributes;
  events: readonly SpanEvent[];
  links: readonly SpanLink[];
  source: SpanSource;
}

/** Zero when the span has no start, or ends before it. */
export function durationNanos({ start, end }: RawSpan): number {
  return start.ms === 0 ? 0 : Math.max((end.ms - start.ms) * 1e6 + end.nanos - start.nanos, 0);
}

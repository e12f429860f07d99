import type { SpanFacts } from './facts.ts';
import type { Instant } from './raw-span.ts';
import type { SpanError } from './span-error.ts';

/** What the analysis knows of a span: narrow enough to read back for every session that closes. */
export interface Span {
  traceId: string;
  spanId: string;
  parentSpanId: string;
  name: string;
  /** Milliseconds since 1970, with a fraction; 0 when the span has no usable time. */
  startMs: number;
  /** Never before `startMs`. */
  endMs: number;
  service: string;
  environment: string;
  release: string;
  facts: SpanFacts;
  error: SpanError | undefined;
}

export function spanTimes(start: Instant, durationNanos: number): Pick<Span, 'startMs' | 'endMs'> {
  if (start.ms === 0) return { startMs: 0, endMs: 0 };
  return { startMs: start.ms + start.nanos / 1e6, endMs: start.ms + (start.nanos + durationNanos) / 1e6 };
}

import type { Span } from '../spans/span.ts';

/** A row of `spans`, without its attributes. */
export interface SpanSummary {
  trace_id: string;
  span_id: string;
  parent_span_id: string;
  name: string;
  service: string;
  environment: string;
  release: string;
  start_time: number;
  duration_ms: number;
  error_cause: string;
  error_type: string;
  error_message: string;
  error_fingerprint: string;
}

export const summariseSpan = ({ error, ...span }: Span): SpanSummary => ({
  trace_id: span.traceId,
  span_id: span.spanId,
  parent_span_id: span.parentSpanId,
  name: span.name,
  service: span.service,
  environment: span.environment,
  release: span.release,
  start_time: span.startMs,
  duration_ms: span.endMs - span.startMs,
  error_cause: error?.cause ?? '',
  error_type: error?.type ?? '',
  error_message: error?.message ?? '',
  error_fingerprint: error?.fingerprint ?? '',
});

import { type Attributes, type AttributeValue, type Failure, INTERNAL, type RecordedSpan } from './recorder.ts';

const STATUS_ERROR = 2;

type AnyValue =
  | { stringValue: string }
  | { boolValue: boolean }
  | { intValue: number }
  | { doubleValue: number }
  | { arrayValue: { values: AnyValue[] } };

export type OtlpJsonRequest = ReturnType<typeof toOtlpJson>;

/** An ExportTraceServiceRequest in OTLP/JSON. Spans share a resource when they hold the same object. */
export function toOtlpJson(spans: readonly RecordedSpan[]) {
  return {
    resourceSpans: groups(spans, (span) => span.resource).map(([resource, ofResource]) => ({
      resource: { attributes: keyValues(resource) },
      scopeSpans: groups(ofResource, (span) => span.scope ?? 'app').map(([name, ofScope]) => ({
        scope: { name },
        spans: ofScope.map(otlpSpan),
      })),
    })),
  };
}

function groups<Key>(spans: readonly RecordedSpan[], keyOf: (span: RecordedSpan) => Key): [Key, RecordedSpan[]][] {
  const byKey = new Map<Key, RecordedSpan[]>();
  for (const span of spans) {
    const group = byKey.get(keyOf(span));
    if (group) group.push(span);
    else byKey.set(keyOf(span), [span]);
  }
  return [...byKey];
}

function otlpSpan(span: RecordedSpan) {
  const { failure } = span;
  return {
    traceId: span.traceId,
    spanId: span.spanId,
    parentSpanId: span.parentSpanId,
    name: span.name,
    kind: span.kind ?? INTERNAL,
    startTimeUnixNano: nanoseconds(span.start),
    endTimeUnixNano: nanoseconds(span.end),
    attributes: keyValues(span.attributes ?? {}),
    events: failure ? [exceptionEvent(failure, span.end)] : [],
    status: failure ? { code: STATUS_ERROR, message: failure.message } : {},
  };
}

function exceptionEvent({ type, message, frames }: Failure, time: number) {
  return {
    name: 'exception',
    timeUnixNano: nanoseconds(time),
    attributes: keyValues({
      'exception.type': type,
      'exception.message': message,
      'exception.stacktrace': frames && [`${type}: ${message}`, ...frames].join('\n    at '),
    }),
  };
}

function nanoseconds(ms: number): string {
  return `${Math.floor(ms)}${String(Math.floor((ms % 1) * 1e6)).padStart(6, '0')}`;
}

function keyValues(attributes: Attributes): { key: string; value: AnyValue }[] {
  return Object.entries(attributes).flatMap(([key, value]) => (value === undefined ? [] : { key, value: any(value) }));
}

function any(value: AttributeValue): AnyValue {
  if (typeof value === 'string') return { stringValue: value };
  if (typeof value === 'boolean') return { boolValue: value };
  if (typeof value === 'number') return Number.isInteger(value) ? { intValue: value } : { doubleValue: value };
  return { arrayValue: { values: value.map(any) } };
}

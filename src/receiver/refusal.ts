import { status as grpc } from '@grpc/grpc-js';

export const RETRY_SECONDS = 1;

/** Every way that a request is refused. Only `unavailable` is retried by senders, so every passing fault maps to it. */
export const REFUSALS = {
  malformed: { http: 400, grpc: grpc.INVALID_ARGUMENT },
  unauthenticated: { http: 401, grpc: grpc.UNAUTHENTICATED },
  forbidden: { http: 403, grpc: grpc.PERMISSION_DENIED },
  unknownPath: { http: 404, grpc: grpc.UNIMPLEMENTED },
  wrongMethod: { http: 405, grpc: grpc.UNIMPLEMENTED },
  tooLarge: { http: 413, grpc: grpc.RESOURCE_EXHAUSTED },
  wrongType: { http: 415, grpc: grpc.INVALID_ARGUMENT },
  unavailable: { http: 503, grpc: grpc.UNAVAILABLE },
} as const;

export class Refusal extends Error {
  readonly kind: keyof typeof REFUSALS;

  constructor(kind: keyof typeof REFUSALS, message: string) {
    super(message);
    this.kind = kind;
  }
}

export const wrongSignal = (signal: 'metrics' | 'logs') =>
  new Refusal(
    'unknownPath',
    `spanfold takes traces only: point OTEL_EXPORTER_OTLP_TRACES_ENDPOINT at it in place of OTEL_EXPORTER_OTLP_ENDPOINT, or set OTEL_${signal.toUpperCase()}_EXPORTER=none`,
  );

export const missingKey = () =>
  new Refusal('unauthenticated', 'send one of the keys in SPANFOLD_INGEST_KEYS as "Authorization: Bearer KEY"');

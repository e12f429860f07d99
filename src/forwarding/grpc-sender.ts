import { credentials, Metadata, type ServiceError, status } from '@grpc/grpc-js';
import { createOtlpGrpcExportDelegate } from '@opentelemetry/otlp-grpc-exporter-base';
import { accepted, decode, type Reply, readTlsFiles, type Sender } from './sender.ts';
import type { TargetSettings } from './settings.ts';

const RETRYABLE = new Set([
  status.CANCELLED,
  status.DEADLINE_EXCEEDED,
  status.ABORTED,
  status.OUT_OF_RANGE,
  status.UNAVAILABLE,
  status.DATA_LOSS,
]);

export function createGrpcSender(target: TargetSettings, timeoutMs: number): Sender {
  const url = new URL(target.url);
  const { ca, cert, key } = readTlsFiles(target);
  const isSecure = url.protocol === 'https:';
  const channelCredentials = isSecure ? credentials.createSsl(ca, key, cert) : credentials.createInsecure();
  const metadata = new Metadata();
  for (const [name, value] of Object.entries(target.headers)) metadata.set(name, value);

  // The exporter shows a response only to its serializer, just before it reports that request's success.
  let response: Uint8Array = new Uint8Array();
  const exporter = createOtlpGrpcExportDelegate<Buffer, object>(
    {
      url: `${url.hostname}:${url.port || (isSecure ? 443 : 80)}`,
      credentials: () => channelCredentials,
      metadata: () => metadata,
      compression: target.compression,
      timeoutMillis: timeoutMs,
      concurrencyLimit: Number.POSITIVE_INFINITY,
    },
    {
      serializeRequest: (request) => request,
      deserializeResponse(bytes) {
        response = bytes;
        return {};
      },
    },
    'otlp_grpc_span_exporter',
    { name: 'span', countItems: () => 0 },
    undefined,
    'TraceExportService',
    '/opentelemetry.proto.collector.trace.v1.TraceService/Export',
  );

  return {
    send: (request) =>
      new Promise((resolve) =>
        exporter.export(request, ({ error }) => resolve(error ? failed(error) : accepted(response))),
      ),
    close: () => void exporter.shutdown(),
  };
}

function failed({ code, metadata, message: cause }: Error & Partial<ServiceError>): Reply {
  const afterMs = retryDelay(metadata);
  const mayRetry =
    code === undefined || RETRYABLE.has(code) || (code === status.RESOURCE_EXHAUSTED && afterMs !== undefined);
  return mayRetry ? { result: 'retry', cause, afterMs } : { result: 'refused', cause };
}

function retryDelay(trailers: Metadata | undefined): number | undefined {
  const [bytes] = trailers?.get('grpc-status-details-bin') ?? [];
  const info = decode('Status', bytes as Buffer).details?.find(({ typeUrl }) =>
    typeUrl?.endsWith('/google.rpc.RetryInfo'),
  );
  if (info === undefined) return undefined;
  const { seconds = 0, nanos = 0 } = decode('RetryInfo', info.value).retryDelay ?? {};
  return seconds * 1000 + nanos / 1e6;
}

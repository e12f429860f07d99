import { setTimeout as sleep } from 'node:timers/promises';
import { Client, credentials, Metadata, type ServiceError, status } from '@grpc/grpc-js';

export interface Exporter {
  /** Resolves once a receiver has accepted the request. Until then it tries again wherever OTLP allows that. */
  send(body: Buffer): Promise<void>;
  /** Tries once, and resolves to the refusal if there is one. */
  attempt(body: Buffer): Promise<ServiceError | null>;
  /** How many attempts were refused or broken off. */
  retries(): number;
  close(): void;
}

const EXPORT_METHOD = '/opentelemetry.proto.collector.trace.v1.TraceService/Export';

const RETRYABLE = new Set([
  status.CANCELLED,
  status.DEADLINE_EXCEEDED,
  status.ABORTED,
  status.OUT_OF_RANGE,
  status.UNAVAILABLE,
  status.DATA_LOSS,
]);
const ATTEMPT_MS = 10_000;
const GIVE_UP_MS = 300_000;
const CHANNEL = {
  'grpc.use_local_subchannel_pool': 1,
  'grpc.enable_http_proxy': 0,
  'grpc.enable_channelz': 0,
  'grpc.enable_retries': 0,
  'grpc.initial_reconnect_backoff_ms': 100,
  'grpc.max_reconnect_backoff_ms': 500,
  'grpc-node.max_session_memory': 1024,
};

/** OTLP over gRPC for requests that are already encoded, with one connection to each address, used in turn. */
export function grpcExporter(addresses: string[]): Exporter {
  const clients = addresses.map((address) => new Client(address, credentials.createInsecure(), CHANNEL));
  let attempts = 0;
  let retries = 0;
  let closed = false;

  const attempt = (body: Buffer) =>
    new Promise<ServiceError | null>((resolve) => {
      const client = clients[attempts++ % clients.length];
      const same = (bytes: Buffer) => bytes;
      const options = { deadline: Date.now() + ATTEMPT_MS };
      client?.makeUnaryRequest(EXPORT_METHOD, same, same, body, new Metadata(), options, resolve);
    });

  return {
    async send(body) {
      const giveUpAt = Date.now() + GIVE_UP_MS;
      for (let delay = 25; ; delay = Math.min(delay * 2, 1000)) {
        const error = await attempt(body);
        if (!error) return;
        if (closed || !RETRYABLE.has(error.code) || Date.now() > giveUpAt) throw error;
        retries++;
        await sleep(delay);
      }
    },
    attempt,
    retries: () => retries,
    close() {
      closed = true;
      for (const client of clients) client.close();
    },
  };
}

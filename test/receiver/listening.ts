import { Client, credentials, Metadata } from '@grpc/grpc-js';
import { onTestFinished } from 'vitest';
import { settingsSchema } from '../../src/config/settings.ts';
import { createLog } from '../../src/service/log.ts';
import { createMetrics } from '../../src/service/metrics.ts';
import { prepareReceiver } from '../../src/service/receiving.ts';

const EXPORT = '/opentelemetry.proto.collector.trace.v1.TraceService/Export';
const anyPort = { listen: '127.0.0.1:0' };

/** Both listeners, in front of a store that the test controls. */
export async function listening(settings = {}, store = async () => {}) {
  const stored = [];
  const start = prepareReceiver({
    settings: settingsSchema.parse({ grpc: anyPort, http: anyPort, redaction: { key: 'test' }, ...settings }),
    log: createLog('silent'),
    metrics: createMetrics(),
    onStop: (stop) => onTestFinished(stop),
  });
  const urls = await start(async (spans) => {
    await store();
    stored.push(...spans);
  });

  const post = (body, headers = {}, path = '/v1/traces') =>
    fetch(urls.http + path, {
      method: 'POST',
      body,
      duplex: 'half',
      headers: { 'content-type': 'application/x-protobuf', ...headers },
    });

  function call(body, { path = EXPORT, headers = {}, options = {}, secured = credentials.createInsecure() } = {}) {
    const client = new Client(new URL(urls.grpc).host, secured, options);
    const metadata = Metadata.fromHttp2Headers(headers);
    return new Promise((resolve) => {
      client.makeUnaryRequest(path, Buffer.from, Buffer.from, body, metadata, (error, reply) => {
        client.close();
        resolve(error ?? { code: 0, reply });
      });
    });
  }
  return { urls, stored, post, call };
}

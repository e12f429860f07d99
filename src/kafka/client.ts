import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import kafkajs, { type Kafka, type SASLOptions } from 'kafkajs';
import type { Logger } from 'pino';
import type { KafkaSettings } from './settings.ts';

// kafkajs 2.2.4 re-arms this timer with a negative delay on every idle connection, 900 times a second.
const { prototype: requestQueue } = createRequire(import.meta.url)('kafkajs/src/network/requestQueue/index.js');
const scheduleCheck = requestQueue.scheduleCheckPendingRequests;
requestQueue.scheduleCheckPendingRequests = function (this: { pending: unknown[] }) {
  if (this.pending.length > 0) scheduleCheck.call(this);
};

export function createKafka(settings: KafkaSettings, log: Logger): Kafka {
  const { brokers, tls, caFile, certFile, keyFile, sasl } = settings;
  const read = (path: string | undefined) => (path === undefined ? undefined : readFileSync(path));
  return new kafkajs.Kafka({
    clientId: 'spanfold',
    brokers,
    ssl: (tls || !!caFile || !!certFile) && { ca: read(caFile), cert: read(certFile), key: read(keyFile) },
    ...(sasl.username && { sasl: sasl as SASLOptions }),
    connectionTimeout: 5000,
    requestTimeout: 30_000,
    // Stated in full, since NODE_ENV=test changes the defaults. Callers try again beyond this.
    retry: { retries: 4, initialRetryTime: 100, maxRetryTime: 2000, factor: 0.2, multiplier: 2 },
    // What matters is thrown as well, and logged once by whoever catches it.
    logLevel: log.isLevelEnabled('debug') ? kafkajs.logLevel.INFO : kafkajs.logLevel.NOTHING,
    logCreator: () => (entry) => log.debug({ kafka: entry.log }, entry.log.message),
  });
}

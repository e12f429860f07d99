import { getRequestListener } from '@hono/node-server';
import type { Hono } from 'hono';
import type { Logger } from 'pino';
import { collectDefaultMetrics } from 'prom-client';
import { listenerOptions, listenHttp } from '../access/listener.ts';
import { openStore, type Store } from '../clickhouse/store.ts';
import type { Settings } from '../config/settings.ts';
import { startKafkaForwarding } from '../forwarding/from-kafka.ts';
import { withForwarding } from '../forwarding/from-memory.ts';
import { createKafka } from '../kafka/client.ts';
import { largestRecord, openProducer } from '../kafka/producer.ts';
import { openTopic } from '../kafka/topic.ts';
import type { SpanSink } from '../receiver/intake.ts';
import { startClosing } from './closing.ts';
import { type Context, whenReachable } from './context.ts';
import { startDirectStoring } from './direct-storing.ts';
import { startKafkaStoring } from './kafka-storing.ts';
import { createMetrics } from './metrics.ts';
import { prepareReceiver, urlOf } from './receiving.ts';
import type { Role } from './roles.ts';
import { type Checks, statusApp } from './status.ts';

export interface Service {
  /** Where it listens. */
  urls: { grpc?: string; http?: string; web: string };
  stop(): Promise<void>;
}

/** Starts the roles. Receivers start last and stop first. `onFatal` is called if the service cannot go on. */
export async function startService(
  settings: Settings,
  roles: readonly Role[],
  log: Logger,
  onFatal: (error: Error) => void,
): Promise<Service> {
  const stops: (() => Promise<unknown>)[] = [];
  const checks: Checks = new Map([['service', () => Promise.reject(new Error('starting'))]]);
  const context: Context = {
    settings,
    log,
    metrics: createMetrics(),
    onStop: (stop) => stops.push(stop),
    readyWhen: (name, check) => checks.set(name, check),
  };
  collectDefaultMetrics({ register: context.metrics.registry, eventLoopMonitoringPrecision: 200 });
  const startReceiver = roles.includes('receiver') ? prepareReceiver(context) : undefined;

  let pages: Hono | undefined;
  const webOptions = listenerOptions(roles.includes('web') ? 'read' : 'status', settings.web.listen, settings);
  const web = await listenHttp(
    getRequestListener(statusApp(context.metrics, checks, webOptions.guard, () => pages).fetch),
    webOptions,
  );

  const usesKafka = settings.kafka.brokers.length > 0;
  const store =
    usesKafka && roles.every((role) => role === 'receiver') ? undefined : await startStore(context, onFatal);
  const sink = await (usesKafka
    ? startWithKafka(context, roles, store)
    : startWithoutKafka(context, roles, store as Store));
  const otlp = await startReceiver?.(sink as SpanSink);
  checks.delete('service');

  return {
    urls: { ...otlp, web: urlOf(webOptions, web.port) },
    async stop() {
      checks.set('service', () => Promise.reject(new Error('stopping')));
      for (const stop of stops.toReversed()) await stop();
    },
  };
}

async function startStore(context: Context, onLost: (error: Error) => void): Promise<Store> {
  const store = await whenReachable('ClickHouse', context.log, () => openStore(context.settings, onLost));
  context.onStop(store.close);
  context.readyWhen('ClickHouse', () => store.db.now());
  return store;
}

async function startWithoutKafka(context: Context, roles: readonly Role[], store: Store): Promise<SpanSink> {
  const { writer, clocks, sink } = await startDirectStoring(context, store.db);
  if (roles.includes('processor')) context.onStop(startClosing(context, store, writer, clocks));
  return withForwarding(context, sink);
}

async function startWithKafka(
  context: Context,
  roles: readonly Role[],
  store: Store | undefined,
): Promise<SpanSink | undefined> {
  if (roles.every((role) => role === 'web')) return undefined;
  const { settings, log } = context;
  const kafka = createKafka(settings.kafka, log);
  const topic = await whenReachable('Kafka', log, () =>
    openTopic(kafka, settings.kafka, largestRecord(settings.limits)),
  );
  context.onStop(topic.close);
  context.readyWhen('Kafka', topic.partitionCount);

  if (store && roles.includes('processor')) {
    startKafkaForwarding(context, kafka);
    const { writer, clocks } = await startKafkaStoring(context, store.db, kafka, topic);
    context.onStop(startClosing(context, store, writer, clocks));
  }
  if (!roles.includes('receiver')) return undefined;
  const producer = await whenReachable('Kafka', log, () =>
    openProducer(kafka, topic, settings.kafka.topic, settings.limits),
  );
  context.onStop(producer.close);
  return producer.send;
}

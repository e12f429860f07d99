import type { Store } from '../clickhouse/store.ts';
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
import type { Role } from './roles.ts';

/** Starts what lies behind the receiver, and returns where the receiver puts spans if it is among the roles. */
export async function startPipeline(
  context: Context,
  roles: readonly Role[],
  store: Store | undefined,
): Promise<SpanSink | undefined> {
  if (roles.every((role) => role === 'web')) return undefined;
  return context.settings.kafka.brokers.length > 0
    ? startWithKafka(context, roles, store)
    : startWithoutKafka(context, roles, store as Store);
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

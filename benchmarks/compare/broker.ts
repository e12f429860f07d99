import { randomBytes } from 'node:crypto';
import kafkajs from 'kafkajs';
import { startKafkaOnJava } from '../../test/support/kafka/on-java.ts';
import type { Defer } from '../harness/scratch.ts';
import { watchTopics } from '../harness/topics.ts';
import type { Broker } from './side.ts';

const WARM_UP_RECORDS = 12_000;

/** One broker for all trials, exercised first so that neither side pays for most of Java's compiling. */
export async function startBroker(defer: Defer): Promise<Broker> {
  const properties = {
    // A deleted topic's files go before the next trial is timed. The broker also polls at this interval.
    'log.segment.delete.delay.ms': '2000',
    'log.initial.task.delay.ms': '2000',
    // Kafka's defaults, in place of the tests' quicker and costlier ones.
    'broker.heartbeat.interval.ms': '2000',
    'broker.session.timeout.ms': '9000',
  };
  const cluster = await startKafkaOnJava({ jvm: 'production', properties });
  defer(cluster.stop);
  const topics = await watchTopics(defer, cluster.brokers);

  const topic = 'warm-up';
  await topics.admin.createTopics({ waitForLeaders: false, topics: [{ topic }] });
  const producer = topics.kafka.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
  const consumer = topics.kafka.consumer({ groupId: topic, maxWaitTimeInMs: 50 });
  await Promise.all([producer.connect(), consumer.connect()]);
  await consumer.subscribe({ topic, fromBeginning: true });
  await consumer.run({ eachBatch: async () => {} });
  const messages = [{ value: randomBytes(2000) }];
  for (let sent = 0; sent < WARM_UP_RECORDS; sent++) await producer.send({ topic, messages });
  await Promise.all([producer.disconnect(), consumer.disconnect()]);
  await topics.deleteAll();
  return { cluster, topics };
}

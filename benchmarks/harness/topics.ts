import kafkajs from 'kafkajs';
import type { Defer } from './scratch.ts';

export type Topics = Awaited<ReturnType<typeof watchTopics>>;

/** A view from outside of a Kafka that serves one pipeline at a time. */
export async function watchTopics(defer: Defer, brokers: string[]) {
  const kafka = new kafkajs.Kafka({ brokers, logLevel: kafkajs.logLevel.NOTHING, connectionTimeout: 5000 });
  const admin = kafka.admin();
  await admin.connect();
  defer(() => admin.disconnect());
  const names = async () => (await admin.listTopics()).filter((name) => !name.startsWith('__'));

  return {
    kafka,
    admin,
    /** How many records of a topic the group has not committed. */
    async lag(topic: string, groupId: string): Promise<number> {
      const ends = await admin.fetchTopicOffsets(topic);
      const [committed] = await admin.fetchOffsets({ groupId, topics: [topic] });
      return ends.reduce((lag, { partition, high }) => {
        const offset = committed?.partitions.find((entry) => entry.partition === partition)?.offset;
        return lag + Number(high) - Math.max(0, Number(offset ?? 0));
      }, 0);
    },
    /** Deleting a topic also drops the offsets committed for it. */
    async deleteAll() {
      await admin.deleteTopics({ topics: await names(), timeout: 30_000 });
    },
  };
}

import kafkajs, { type Admin, type Kafka } from 'kafkajs';
import type { KafkaSettings } from './settings.ts';

const MAX_REPLICAS = 3;

export interface PartitionLag {
  partition: number;
  /** The offset after the last record. */
  end: number;
  /** The offset up to which the group has stored. */
  stored: number;
}

export interface Topic {
  partitionCount(): Promise<number>;
  lag(group: string): Promise<PartitionLag[]>;
  hasMembers(group: string): Promise<boolean>;
  close(): Promise<void>;
}

/** The spans' topic, created if need be. It must take records of `recordBytes`. */
export async function openTopic(kafka: Kafka, settings: KafkaSettings, recordBytes: number): Promise<Topic> {
  const { topic } = settings;
  const admin = kafka.admin();
  try {
    await admin.connect();
    if (!(await admin.listTopics()).includes(topic)) await create(admin, settings, recordBytes);
    await checkRecordSize(admin, topic, recordBytes);
  } catch (error) {
    await admin.disconnect();
    throw error;
  }
  return {
    async partitionCount() {
      return (await admin.fetchTopicMetadata({ topics: [topic] })).topics[0]?.partitions.length ?? 0;
    },
    async lag(groupId) {
      const [ends, [group]] = await Promise.all([
        admin.fetchTopicOffsets(topic),
        admin.fetchOffsets({ groupId, topics: [topic] }),
      ]);
      const committed = new Map(group?.partitions.map(({ partition, offset }) => [partition, Number(offset)]));
      return ends.map(({ partition, high, low }) => ({
        partition,
        end: Number(high),
        stored: Math.max(committed.get(partition) ?? 0, Number(low)),
      }));
    },
    hasMembers: async (groupId) =>
      (await admin.describeGroups([groupId])).groups.some((group) => group.members.length > 0),
    close: () => admin.disconnect(),
  };
}

async function create(admin: Admin, { topic, partitions }: KafkaSettings, recordBytes: number): Promise<void> {
  const replicationFactor = Math.min((await admin.describeCluster()).brokers.length, MAX_REPLICAS);
  const config = {
    // The idle clock is the log's, so no sender's clock matters.
    'message.timestamp.type': 'LogAppendTime',
    'min.insync.replicas': replicationFactor === MAX_REPLICAS ? 2 : 1,
    'max.message.bytes': recordBytes,
    // The broker converts what others write in another codec, which we could not read.
    'compression.type': 'zstd',
    // With no second broker to hold a copy, only the disk can.
    ...(replicationFactor === 1 && { 'flush.messages': 1 }),
  };
  const configEntries = Object.entries(config).map(([name, value]) => ({ name, value: String(value) }));
  await admin.createTopics({
    waitForLeaders: false,
    topics: [{ topic, numPartitions: partitions, replicationFactor, configEntries }],
  });
}

async function checkRecordSize(admin: Admin, topic: string, recordBytes: number): Promise<void> {
  const resource = { type: kafkajs.ConfigResourceTypes.TOPIC, name: topic, configNames: ['max.message.bytes'] };
  // A new topic may not be known yet, and a user may lack the right to ask.
  const described = await admin
    .describeConfigs({ includeSynonyms: false, resources: [resource] })
    .catch(() => undefined);
  const limit = Number(described?.resources[0]?.configEntries[0]?.configValue);
  if (limit < recordBytes) {
    throw new Error(
      `the topic ${topic} takes records of ${limit} bytes, and a span may need ${recordBytes}: raise its max.message.bytes, or lower SPANFOLD_LIMITS_SPAN_BYTES`,
    );
  }
}

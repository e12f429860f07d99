import { setTimeout as sleep } from 'node:timers/promises';
import type { PartitionMetadata } from 'kafkajs';
import { waitFor } from '../../benchmarks/harness/scratch.ts';
import { TOPIC } from '../../benchmarks/harness/spanfold.ts';
import type { Topics } from '../../benchmarks/harness/topics.ts';
import type { KafkaCluster } from '../support/kafka.ts';
import type { Fault } from './rig.ts';

export function brokerFaults(cluster: KafkaCluster, { admin }: Topics): Fault[] {
  const nodes = cluster.brokers.map((_, id) => id);
  const partitions = async () => (await admin.fetchTopicMetadata({ topics: [TOPIC] })).topics[0]?.partitions ?? [];
  const until = (what: string, holds: (partition: PartitionMetadata) => boolean) =>
    waitFor(
      what,
      () =>
        partitions().then(
          (all) => all.every(holds),
          () => false,
        ),
      { seconds: 120, everyMs: 200 },
    );
  // The promise holds while two replicas of three live, so the next fault waits for this.
  const inSync = () => until('replicas to catch up', ({ isr }) => isr.length === nodes.length);

  async function killAndRestart(ids: number[], downMs: number) {
    await Promise.all(ids.map(cluster.kill));
    await sleep(downMs);
    await Promise.all(ids.map(cluster.restart));
    await inSync();
  }

  const assign = (partition: number, replicas: number[]) =>
    admin.alterPartitionReassignments({ topics: [{ topic: TOPIC, partitionAssignment: [{ partition, replicas }] }] });

  return [
    {
      name: 'partition added',
      weight: 1,
      async inject() {
        await admin.createPartitions({ topicPartitions: [{ topic: TOPIC, count: (await partitions()).length + 1 }] });
        await inSync();
      },
    },
    {
      name: 'partition leader moved',
      weight: 3,
      async inject(random) {
        const { partitionId, leader } = random.pick(await partitions());
        const others = nodes.filter((id) => id !== leader);
        await assign(partitionId, others);
        await until('a new leader', (now) => now.partitionId !== partitionId || others.includes(now.leader));
        await assign(partitionId, [...others, leader]);
        await inSync();
      },
    },
    { name: 'broker killed', weight: 3, inject: (random) => killAndRestart([random.pick(nodes)], random.int(0, 2000)) },
    { name: 'every broker killed', weight: 1, inject: () => killAndRestart(nodes, 0) },
  ];
}

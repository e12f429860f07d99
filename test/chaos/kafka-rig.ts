import { setTimeout as sleep } from 'node:timers/promises';
import { type ClickHouse, startClickHouse } from '../../benchmarks/harness/clickhouse.ts';
import { scratchFolder, waitFor } from '../../benchmarks/harness/scratch.ts';
import { GROUP, kafkaSettings, type Spanfold, startSpanfold, TOPIC } from '../../benchmarks/harness/spanfold.ts';
import { type Topics, watchTopics } from '../../benchmarks/harness/topics.ts';
import type { KafkaCluster } from '../support/kafka.ts';
import { brokerFaults } from './broker-faults.ts';
import { foreignRecords } from './foreign-records.ts';
import { GROUP_TIMEOUT_MS, processFaults } from './process-faults.ts';
import { type Held, type Moment, startProxy, type Trap } from './proxy.ts';
import { type Bench, IDLE_MS, type Rig } from './rig.ts';

const TRAP_PATIENCE_MS = 120_000;

/** Two receivers and two processors, each processor behind a proxy that can hold its inserts. */
export async function kafkaRig(bench: Bench, cluster: KafkaCluster, bin?: string): Promise<Rig> {
  const { defer } = bench;
  const topics: Topics = await watchTopics(defer, cluster.brokers);
  defer(topics.deleteAll);
  const clickhouse: ClickHouse = await startClickHouse(defer);
  const settings = {
    ...kafkaSettings(cluster.brokers),
    ...clickhouse.settings(),
    SPANFOLD_DATA_DIR: scratchFolder(defer),
    SPANFOLD_SESSION_IDLE: `${IDLE_MS}ms`,
    SPANFOLD_KAFKA_PARTITIONS: '4',
    SPANFOLD_KAFKA_SESSION_TIMEOUT: `${GROUP_TIMEOUT_MS}ms`,
  };
  let armed: { table: string; moment: Moment; spring(held: Held, processor: Spanfold): void } | undefined;

  async function startProcessor(): Promise<Spanfold> {
    let processor: Spanfold | undefined;
    const port = await startProxy(defer, clickhouse.httpPort, (table, moment): Trap | undefined => {
      const [trap, sender] = [armed, processor];
      if (!sender || trap?.table !== table || trap.moment !== moment) return undefined;
      armed = undefined;
      return (held) => trap.spring(held, sender);
    });
    const throughProxy = { ...settings, ...clickhouse.settings(port) };
    processor = await startSpanfold(defer, { role: 'processor', settings: throughProxy, bin });
    return processor;
  }

  /** Holds the next insert into a table, from whichever processor. */
  function hold(table: string, moment: Moment): Promise<Held & { processor: Spanfold }> {
    return new Promise((resolve, reject) => {
      armed = { table, moment, spring: (held, processor) => resolve({ ...held, processor }) };
      void sleep(TRAP_PATIENCE_MS, undefined, { ref: false }).then(() =>
        reject(new Error(`Stalled: no ${moment} of an insert into ${table}\n${logs()}`)),
      );
    });
  }

  const startReceiver = () => startSpanfold(defer, { role: 'receiver', settings, bin });
  const [receivers, processors] = await Promise.all([
    Promise.all([startReceiver(), startReceiver()]),
    Promise.all([startProcessor(), startProcessor()]),
  ]);
  const members = [...receivers, ...processors];
  const logs = () => members.map((member) => member.process.output().slice(-1500)).join('\n');
  const foreign = await foreignRecords(defer, topics, clickhouse);

  return {
    addresses: receivers.map((receiver) => receiver.grpc),
    faultLists: [
      processFaults({ bench, receivers, processors, clickhouse, startProcessor, hold }),
      [...brokerFaults(cluster, topics), foreign.fault],
    ],
    async drained() {
      const isStored = async () => (await topics.lag(TOPIC, GROUP).catch(() => Number.NaN)) === 0;
      await waitFor('the topic to be stored', isStored, { seconds: 180 }).catch((error) => {
        throw new Error(`${error.message}\n${logs()}`);
      });
      return clickhouse;
    },
    problems: async () => [
      ...members.flatMap(({ process }) => (process.running() ? [] : `A process exited:\n${process.output()}`)),
      ...(await foreign.notSetAside()).map((place) => `The foreign record at ${place} was not set aside`),
    ],
    settings,
  };
}

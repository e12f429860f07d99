import { join } from 'node:path';
import { kafkaSettings } from '../../src/kafka/settings.ts';
import { freePorts } from '../../test/support/kafka/free-ports.ts';
import { spawnTethered } from '../../test/support/kafka/tethered.ts';
import { buildCollector } from '../collector/build.ts';
import { ROOT } from '../harness/paths.ts';
import { waitFor } from '../harness/scratch.ts';
import type { Side } from './side.ts';

/** What the ClickHouse exporter's README advises. */
const INSERT_ROWS = 5000;

/** OTLP receiver and Kafka exporter in one process, Kafka receiver and ClickHouse exporter in another. */
export const collectorSide: Side = async ({ defer, broker, clickhouse }) => {
  const configEntries = [{ name: 'max.message.bytes', value: String(32 << 20) }];
  const numPartitions = kafkaSettings.parse({}).partitions;
  await broker.topics.admin.createTopics({
    waitForLeaders: false,
    topics: [{ topic: 'otlp_spans', numPartitions, configEntries }],
  });
  const address = `127.0.0.1:${await freePorts(1)}`;
  const env = {
    // Memory for fewer collections, as Go's guide to its garbage collector advises for a service with room to spare.
    GOGC: '400',
    GOMEMLIMIT: '2GiB',
    INSERT_ROWS: String(INSERT_ROWS),
    GRPC_LISTEN: address,
    KAFKA_BROKER: broker.cluster.brokers.join(),
    CLICKHOUSE_ADDRESS: `127.0.0.1:${clickhouse.nativePort}`,
    CLICKHOUSE_USER: clickhouse.user,
    CLICKHOUSE_PASSWORD: clickhouse.password,
  };

  async function start(tier: string): Promise<number> {
    const config = join(ROOT, 'benchmarks', 'collector', `${tier}.yaml`);
    const collector = spawnTethered(buildCollector(), ['--config', config], { env });
    defer(() => collector.end());
    await collector.until(() => collector.output().includes('Everything is ready'));
    return collector.pid;
  }

  const count = () => clickhouse.number('SELECT count() FROM otel.otel_traces');
  const reach = (spans: number) => waitFor(`${spans} spans`, async () => (await count()) >= spans);
  let sent = 0;
  return {
    address,
    pids: { receiver: await start('receiver'), processor: await start('processor') },
    // The last, partial batch waits for a timer, which says nothing about how fast the Collector is.
    stored(spans) {
      sent = spans;
      return reach(spans - INSERT_ROWS + 1);
    },
    finish: () => reach(sent),
    epilogue: async () => ({ cpuSeconds: {} }),
    rows: () => reach(sent).then(async () => ({ spans: await count() })),
  };
};

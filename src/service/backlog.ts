import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Database } from '../clickhouse/database.ts';
import type { Settings } from '../config/settings.ts';
import { createKafka } from '../kafka/client.ts';
import { largestRecord } from '../kafka/producer.ts';
import { openTopic } from '../kafka/topic.ts';
import type { Context } from './context.ts';
import { startKafkaStoring } from './kafka-storing.ts';
import { createMetrics } from './metrics.ts';

const POLL_MS = 200;
const STALL_MS = 120_000;

/** Waits until all that the topic holds now is stored, doing that itself if no processor runs. Returns the partitions. */
export async function storeBacklog(db: Database, settings: Settings, log: Logger): Promise<number[]> {
  const { group } = settings.kafka;
  const kafka = createKafka(settings.kafka, log);
  const topic = await openTopic(kafka, settings.kafka, largestRecord(settings.limits));
  const stops: (() => Promise<unknown>)[] = [];
  const context: Context = {
    settings,
    log,
    metrics: createMetrics(),
    onStop: (stop) => stops.push(stop),
    readyWhen() {},
  };
  try {
    const ends = new Map((await topic.lag(group)).map(({ partition, end }) => [partition, end]));
    for (let least = Number.POSITIVE_INFINITY, progressAt = Date.now(); ; await sleep(POLL_MS)) {
      const lags = await topic.lag(group);
      const waiting = lags.reduce(
        (sum, { partition, stored }) => sum + Math.max((ends.get(partition) ?? 0) - stored, 0),
        0,
      );
      if (waiting === 0) return lags.map(({ partition }) => partition);
      if (waiting < least) [least, progressAt] = [waiting, Date.now()];
      if (Date.now() - progressAt > STALL_MS)
        throw new Error(`Kafka's backlog is not shrinking (records: ${waiting}): see the processors' logs`);
      if (stops.length === 0 && !(await topic.hasMembers(group))) await startKafkaStoring(context, db, kafka, topic);
    }
  } finally {
    for (const stop of [...stops, topic.close]) await stop();
  }
}

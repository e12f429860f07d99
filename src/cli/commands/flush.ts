import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Database } from '../../clickhouse/database.ts';
import type { Settings } from '../../config/settings.ts';
import { refreshDerived } from '../../derived/index.ts';
import { createKafka } from '../../kafka/client.ts';
import { largestRecord } from '../../kafka/producer.ts';
import { openTopic } from '../../kafka/topic.ts';
import type { Context } from '../../service/context.ts';
import { startKafkaStoring } from '../../service/kafka-storing.ts';
import { createLog } from '../../service/log.ts';
import { createMetrics } from '../../service/metrics.ts';
import { createCloser } from '../../sessions/closer.ts';
import { Lane } from '../../sessions/lanes.ts';
import { saveProgress, sweptUntil } from '../../sessions/progress.ts';
import { closeNow } from '../../sessions/sweep.ts';
import { counted } from '../progress.ts';
import { withStore } from '../with-store.ts';

const POLL_MS = 200;
const STALL_MS = 120_000;

/** It leaves the sweeps' own progress alone, so a span that is on its way in meanwhile is still closed in its turn. */
export function flush(settings: Settings): Promise<void> {
  const log = createLog(settings.logLevel);
  return withStore(settings, async ({ db }) => {
    const start = Date.now();
    const partitions = settings.kafka.brokers.length > 0 ? await storeBacklog(db, settings, log) : [];
    const swept = await sweptUntil(db);
    const lanes = [...new Set([Lane.direct, ...partitions, ...swept.keys()])];
    const windows = lanes.map((lane) => ({ lane, after: swept.get(lane) ?? 0, until: Number.MAX_SAFE_INTEGER }));
    const sessions = await closeNow(createCloser(db, settings, log), windows);
    await saveProgress(
      db,
      'flushed_until',
      [...new Set([...(partitions.length > 0 ? partitions : [Lane.direct]), ...swept.keys()])].map((lane) => ({
        lane,
        until: start,
      })),
    );
    await refreshDerived(db, settings);
    process.stdout.write(`Closed ${counted(sessions, 'session')}.\n`);
  });
}

/** Waits until all that the topic holds now is stored, doing that itself if no processor runs. Returns the partitions. */
async function storeBacklog(db: Database, settings: Settings, log: Logger): Promise<number[]> {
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
        throw new Error(`${counted(waiting, 'Kafka record')} are not being stored: see the processors' logs`);
      if (stops.length === 0 && !(await topic.hasMembers(group))) await startKafkaStoring(context, db, kafka, topic);
    }
  } finally {
    for (const stop of [...stops, topic.close]) await stop();
  }
}

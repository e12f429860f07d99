import { setTimeout as sleep } from 'node:timers/promises';
import type { Kafka } from 'kafkajs';
import type { Database } from '../clickhouse/database.ts';
import { GroupWriter } from '../ingest/group-writer.ts';
import type { SpanWriter } from '../ingest/span-writer.ts';
import { consume, type SpanRecord } from '../kafka/consumer.ts';
import type { Topic } from '../kafka/topic.ts';
import { sweptUntil } from '../sessions/progress.ts';
import { spanWriterFor } from './assemble.ts';
import type { LaneClocks } from './closing.ts';
import type { Context } from './context.ts';
import { causeOf } from './log.ts';

/** Fewer, larger inserts leave ClickHouse less to merge. */
const LINGER_MS = 2000;
const LONGEST_RETRY_MS = 5000;

/** Stores the topic's records in ClickHouse, as one member of the processors' group. */
export async function startKafkaStoring(
  context: Context,
  db: Database,
  kafka: Kafka,
  topic: Topic,
): Promise<{ writer: SpanWriter; clocks: LaneClocks }> {
  const { settings, log, metrics } = context;
  const storedTimes = new Map<number, number>();
  let failure: string | undefined;
  let takingOver: Promise<void> | undefined;

  /** The records are safe in Kafka, so a write is never given up. */
  async function persist<Result>(write: () => Promise<Result>): Promise<Result> {
    for (let wait = 100; ; wait = Math.min(wait * 2, LONGEST_RETRY_MS)) {
      try {
        const result = await write();
        failure = undefined;
        return result;
      } catch (error) {
        metrics.insertFailures.inc();
        failure = causeOf(error);
        log.warn({ cause: failure }, 'could not write to ClickHouse; trying again');
        await sleep(wait);
      }
    }
  }

  const writer = await spanWriterFor(db, settings, {
    lingerMs: Math.min(LINGER_MS, settings.session.idle / 4),
    attempt: (insert, spans) => persist(insert).then(() => metrics.spansStored.inc(spans)),
  });

  function store({ partition, offset, timeMs, value, isOurs }: SpanRecord): Promise<void> {
    try {
      if (!isOurs) throw new Error('no spanfold receiver wrote it');
      return writer.addRequest(value, partition, Math.min(timeMs, Date.now()));
    } catch (error) {
      // Only where it is: what it holds may not be redacted.
      const row = { topic: settings.kafka.topic, partition, offset, bytes: value.length, cause: causeOf(error) };
      metrics.recordsSetAside.inc();
      return setAside.add((rows) => rows.push(row));
    }
  }

  const setAside = new GroupWriter({
    create: (): object[] => [],
    lingerMs: 0,
    async write(rows) {
      log.warn({ records: rows.length, first: rows[0] }, 'set aside records that could not be read');
      await persist(() => db.insert('set_aside', rows));
    },
  });

  const consumer = consume(
    kafka,
    settings.kafka,
    settings.kafka.group,
    {
      async take(record) {
        await store(record);
        storedTimes.set(record.partition, Math.min(record.timeMs, Date.now()));
      },
      congestion: () => takingOver ?? writer.congestion(),
      onAssigned() {
        // A record that is read again must be stamped after what the last owner swept.
        const sealing = persist(() => sweptUntil(db)).then((swept) => {
          for (const [lane, until] of swept) writer.seal(lane, until);
          if (takingOver === sealing) takingOver = undefined;
        });
        takingOver = sealing;
      },
    },
    log,
  );
  context.onStop(() => consumer.close(() => writer.drain()));
  context.readyWhen('processor', () => {
    if (failure) throw new Error(failure);
    if (!consumer.partitions()) throw new Error('not in the consumer group');
  });

  /** The wall clock moves a lane only once it is stored to its end, so a backlog closes nothing early. */
  async function clocks(): Promise<Map<number, number>> {
    const now = Date.now();
    const lags = await topic.lag(settings.kafka.group);
    metrics.consumerLag.reset();
    metrics.consumerLagSeconds.reset();
    const times = new Map<number, number>();
    for (const { partition, end, stored } of lags) {
      if (!consumer.partitions()?.includes(partition)) continue;
      const time = stored >= end ? now : (storedTimes.get(partition) ?? 0);
      if (stored >= end) storedTimes.set(partition, now);
      times.set(partition, time);
      metrics.consumerLag.set({ partition }, Math.max(end - stored, 0));
      if (time > 0) metrics.consumerLagSeconds.set({ partition }, Math.max(now - time, 0) / 1000);
    }
    return times;
  }
  return { writer, clocks };
}

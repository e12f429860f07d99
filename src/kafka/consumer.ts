import { setTimeout as sleep } from 'node:timers/promises';
import type { EachBatchPayload, Kafka, KafkaMessage } from 'kafkajs';
import type { Logger } from 'pino';
import { FORMAT_HEADER } from './codec.ts';
import { trackOffsets } from './offsets.ts';
import type { KafkaSettings } from './settings.ts';

const HEARTBEAT_MS = 1000;
const RESTART_MS = 1000;

export interface SpanRecord {
  partition: number;
  offset: number;
  /** When the broker appended it. */
  timeMs: number;
  value: Buffer;
  /** Whether a receiver of ours wrote it. Anything else may not be redacted. */
  isOurs: boolean;
}

export interface RecordHandler {
  /** Takes a record at once. Its offset is committed when this and all earlier promises have resolved. */
  take(record: SpanRecord): Promise<void>;
  /** While no more records can be taken, a promise that resolves when they may be. */
  congestion(): Promise<unknown> | undefined;
  /** Called on each join, before any record of the new assignment. */
  onAssigned?(partitions: readonly number[]): void;
}

export interface SpanConsumer {
  /** The partitions that this member owns, or undefined while it is not in the group. */
  partitions(): readonly number[] | undefined;
  /** Stops taking records, lets `drain` finish those taken, commits them and leaves the group. */
  close(drain?: () => Promise<void>): Promise<void>;
}

/** Consume, store, commit, in that order. It stays in the group through any fault until it is closed. */
export function consume(
  kafka: Kafka,
  settings: KafkaSettings,
  groupId: string,
  handler: RecordHandler,
  log: Logger,
): SpanConsumer {
  const { topic, sessionTimeout } = settings;
  const consumer = kafka.consumer({
    groupId,
    sessionTimeout,
    rebalanceTimeout: sessionTimeout * 2,
    heartbeatInterval: HEARTBEAT_MS,
    metadataMaxAge: 10_000,
    allowAutoTopicCreation: false,
    // Compressed bytes. Waiting for a good amount saves the broker and us many small fetches.
    minBytes: 1 << 19,
    maxBytes: 2 << 20,
    maxWaitTimeInMs: 250,
    // kafkajs gives up for good on some errors, so all restarts are left to `join`.
    retry: { retries: 4, restartOnFailure: async () => false },
  });
  const offsets = trackOffsets((stored) =>
    consumer.commitOffsets([...stored].map(([partition, offset]) => ({ topic, partition, offset: String(offset) }))),
  );
  let partitions: readonly number[] | undefined;
  let closing = false;

  async function eachBatch({ batch, resolveOffset, heartbeat, isStale }: EachBatchPayload): Promise<void> {
    for (const message of batch.messages) {
      for (let wait = handler.congestion(); wait && !closing; wait = handler.congestion()) {
        await Promise.race([wait, sleep(HEARTBEAT_MS)]);
        await heartbeat();
      }
      if (closing || isStale()) return;
      const record = toRecord(batch.partition, message);
      offsets.commitAfter(handler.take(record), record.partition, record.offset + 1);
      resolveOffset(message.offset);
    }
  }

  async function join(): Promise<void> {
    try {
      await consumer.connect();
      await consumer.subscribe({ topics: [topic], fromBeginning: true });
      if (!closing) await consumer.run({ autoCommit: false, eachBatchAutoResolve: false, eachBatch });
    } catch (error) {
      rejoin(error as Error);
    }
  }

  function rejoin(error: Error): void {
    partitions = undefined;
    if (closing) return;
    log.warn({ group: groupId, cause: error.message }, 'left the consumer group; joining again');
    setTimeout(join, RESTART_MS);
  }

  consumer.on(consumer.events.CRASH, ({ payload }) => rejoin(payload.error));
  consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
    partitions = payload.memberAssignment[topic] ?? [];
    offsets.forget();
    log.info({ group: groupId, partitions }, 'joined the consumer group');
    handler.onAssigned?.(partitions);
  });
  void join();

  return {
    partitions: () => partitions,
    async close(drain) {
      closing = true;
      if (partitions) consumer.pause([{ topic }]);
      await drain?.();
      // Once stopping has begun, kafkajs drops a commit without a word.
      await offsets.settled();
      await consumer.disconnect();
    },
  };
}

function toRecord(partition: number, { offset, timestamp, value, headers }: KafkaMessage): SpanRecord {
  return {
    partition,
    offset: Number(offset),
    timeMs: Number(timestamp),
    value: value ?? Buffer.alloc(0),
    isOurs: headers?.[FORMAT_HEADER.name]?.toString() === FORMAT_HEADER.value,
  };
}

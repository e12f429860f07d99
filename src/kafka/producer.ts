import kafkajs, { type Kafka, type Message } from 'kafkajs';
import { addTo } from '../collections/group-by.ts';
import { GroupWriter } from '../ingest/group-writer.ts';
import { borrowRequest } from '../otlp/envelope.ts';
import type { Limits } from '../otlp/limits.ts';
import { type AcceptedSpan, HEADER_SHARE } from '../receiver/accept.ts';
import type { SpanSink } from '../receiver/intake.ts';
import { packRecord } from './codec.ts';
import type { Topic } from './topic.ts';

const METADATA_AGE_MS = 10_000;
const SEND_TIMEOUT_MS = 7000;
const FRAMING_BYTES = 1 << 16;
const RECORD_BYTES = 1 << 20;

export interface SpanProducer {
  send: SpanSink;
  close(): Promise<void>;
}

/** The most that a record can hold: one span of the largest size, with its resource and scope, that does not compress. */
export const largestRecord = ({ spanBytes }: Limits): number =>
  Math.ceil(spanBytes * (1.01 + 2 * HEADER_SHARE)) + FRAMING_BYTES;

/** Writes spans to the partitions of their sessions, many to a record, and resolves when all replicas have them. */
export async function openProducer(kafka: Kafka, topic: Topic, name: string, limits: Limits): Promise<SpanProducer> {
  // Not idempotent: kafkajs can then lose concurrent sends, and a repeated span does no harm.
  const producer = kafka.producer({
    allowAutoTopicCreation: false,
    metadataMaxAge: METADATA_AGE_MS,
    createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
  });
  await producer.connect();
  let partitions = await topic.partitionCount();
  let addedPartitions = partitions;
  // A new partition is used one round after it is seen, by when the producer's own metadata has it.
  const watching = setInterval(async () => {
    partitions = addedPartitions;
    addedPartitions = await topic.partitionCount().catch(() => partitions);
  }, METADATA_AGE_MS).unref();

  async function sendAll(messages: Message[]): Promise<void> {
    const written = await producer.send({
      topic: name,
      messages,
      acks: -1,
      timeout: SEND_TIMEOUT_MS,
      compression: kafkajs.CompressionTypes.ZSTD,
    });
    // When a leader moves during a retry, kafkajs reports success without having written to that partition.
    const confirmed = new Set(written.map((record) => record.partition));
    const missing = messages.filter((message) => !confirmed.has(message.partition as number));
    if (missing.length === messages.length) throw new Error('Kafka has no leader for a partition');
    if (missing.length > 0) await sendAll(missing);
  }

  async function write(requests: (readonly AcceptedSpan[])[]): Promise<void> {
    const byPartition = new Map<number, AcceptedSpan[]>();
    for (const spans of requests) for (const span of spans) addTo(byPartition, span.route % partitions, span);
    const queues = [...byPartition].map(([partition, spans]) => ({
      partition,
      records: inRecords(spans, Math.min(RECORD_BYTES, limits.spanBytes)),
    }));
    // What one call sends to a partition is one batch, which the broker limits, so it is one record.
    for (let round = 0; queues.some(({ records }) => round < records.length); round++) {
      await sendAll(
        queues.flatMap(({ partition, records }) => {
          const spans = records[round];
          return spans ? { partition, value: packRecord(borrowRequest(spans)) } : [];
        }),
      );
    }
  }

  const groups = new GroupWriter({ create: (): (readonly AcceptedSpan[])[] => [], write, lingerMs: 0 });
  return {
    send: (spans) => groups.add((requests) => requests.push(spans)),
    async close() {
      clearInterval(watching);
      await groups.drain();
      await producer.disconnect();
    },
  };
}

function inRecords(spans: readonly AcceptedSpan[], maxBytes: number): AcceptedSpan[][] {
  const records: AcceptedSpan[][] = [];
  let size = Number.POSITIVE_INFINITY;
  let previous: AcceptedSpan | undefined;
  for (const span of spans) {
    const headerBytes = span.resource.length + span.scope.length + 16;
    const ownBytes = span.end - span.start + 8;
    size += ownBytes + (span.resource === previous?.resource && span.scope === previous.scope ? 0 : headerBytes);
    if (size > maxBytes) {
      records.push([]);
      size = ownBytes + headerBytes;
    }
    records.at(-1)?.push(span);
    previous = span;
  }
  return records;
}

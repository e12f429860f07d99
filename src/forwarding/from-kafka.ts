import type { Kafka } from 'kafkajs';
import { consume, type SpanRecord } from '../kafka/consumer.ts';
import type { Context } from '../service/context.ts';
import { openOutboxes } from './outboxes.ts';
import { asParcel, type Parcel } from './parcels.ts';

/** One request in flight and one gathering. The rest waits in the topic. */
const REQUESTS_HELD = 2;

/** Each target reads the topic as a consumer group of its own, and commits only what it has delivered. */
export function startKafkaForwarding(context: Context, kafka: Kafka): void {
  const { settings, log } = context;
  const stops = openOutboxes(context).map(({ target, outbox }) => {
    let congestion: Promise<void> | undefined;
    const handler = {
      async take(record: SpanRecord): Promise<void> {
        const parcel = parcelIn(record);
        if (parcel === undefined) return;
        const delivered = outbox.add(parcel, record.timeMs);
        // Records are delivered in order, so there is room again at the latest when this one is.
        congestion = delivered;
        return delivered;
      },
      congestion: () => (outbox.heldBytes >= REQUESTS_HELD * settings.forwarding.requestBytes ? congestion : undefined),
    };
    const consumer = consume(kafka, settings.kafka, `${settings.kafka.group}-forward-${target.name}`, handler, log);

    // The consumer would wait for ever to commit what was not delivered. That is then left in the topic.
    return () =>
      new Promise<void>((resolve, reject) => {
        const drain = async () => {
          if ((await outbox.close()) > 0) resolve();
        };
        consumer.close(drain).then(resolve, reject);
      });
  });
  context.onStop(() => Promise.all(stops.map((stop) => stop())));
}

/** A foreign record may not be redacted, so it is never sent on. The processors report it, as they do a corrupt one. */
function parcelIn({ isOurs, value }: SpanRecord): Parcel | undefined {
  try {
    const parcel = isOurs ? asParcel(value) : undefined;
    return parcel?.spans ? parcel : undefined;
  } catch {
    return undefined;
  }
}

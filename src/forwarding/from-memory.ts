import type { SpanSink } from '../receiver/intake.ts';
import type { Context } from '../service/context.ts';
import { openOutboxes } from './outboxes.ts';
import { toParcels } from './parcels.ts';

/** Forwarding with no Kafka: what `store` has stored joins a bounded queue for each target, and never waits for it. */
export function withForwarding(context: Context, store: SpanSink): SpanSink {
  const { queueBytes, requestBytes } = context.settings.forwarding;
  const outboxes = openOutboxes(context);
  if (outboxes.length === 0) return store;
  context.onStop(() =>
    Promise.all(
      outboxes.map(async ({ target, outbox }) => {
        const left = await outbox.close();
        if (left > 0) target.drop(left, 'shutdown');
      }),
    ),
  );
  return async (spans) => {
    await store(spans);
    for (const parcel of toParcels(spans, requestBytes)) {
      for (const { target, outbox } of outboxes) {
        if (outbox.heldBytes >= queueBytes) target.drop(parcel.spans, 'queue_full');
        else void outbox.add(parcel, Date.now());
      }
    }
  };
}

import type { Database } from '../clickhouse/database.ts';
import type { SpanWriter } from '../ingest/span-writer.ts';
import { borrowRequest } from '../otlp/envelope.ts';
import type { SpanSink } from '../receiver/intake.ts';
import { Lane } from '../sessions/lanes.ts';
import { sweptUntil } from '../sessions/progress.ts';
import { spanWriterFor } from './assemble.ts';
import type { LaneClocks } from './closing.ts';
import type { Context } from './context.ts';
import { causeOf } from './log.ts';

/** How long a failed insert makes the service not ready. It cannot wait for a good one, since no traffic would come. */
const FAILURE_MEMORY_MS = 5000;

/** Without Kafka, a request is acknowledged once ClickHouse has it, and a failed insert is the sender's to retry. */
export async function startDirectStoring(
  context: Context,
  db: Database,
): Promise<{ writer: SpanWriter; clocks: LaneClocks; sink: SpanSink }> {
  const { settings, metrics } = context;
  let failure = { cause: '', until: 0 };
  const writer = await spanWriterFor(db, settings, {
    lingerMs: 0,
    async attempt(insert, spans) {
      try {
        await insert();
        failure.until = 0;
        metrics.spansStored.inc(spans);
      } catch (error) {
        failure = { cause: causeOf(error), until: Date.now() + FAILURE_MEMORY_MS };
        metrics.insertFailures.inc();
        throw new Error(failure.cause);
      }
    },
  });
  // The clock may have been set back since the last sweep.
  writer.seal(Lane.direct, (await sweptUntil(db)).get(Lane.direct) ?? 0);
  context.onStop(() => writer.drain());
  context.readyWhen('inserts', () => {
    if (Date.now() < failure.until) throw new Error(failure.cause);
  });
  return {
    writer,
    clocks: async () => new Map([[Lane.direct, Date.now()]]),
    sink: (spans) => writer.addRequest(borrowRequest(spans), Lane.direct, Date.now()),
  };
}

import type { Database } from '../clickhouse/database.ts';
import type { Settings } from '../config/settings.ts';
import { refreshDerived } from '../derived/index.ts';
import type { SpanWriter } from '../ingest/span-writer.ts';
import { spanWriterFor } from '../service/assemble.ts';
import { createLog } from '../service/log.ts';
import { createCloser } from '../sessions/closer.ts';
import { closeImported } from '../sessions/sweep.ts';
import { withProgress } from './progress.ts';

const LINGER_MS = 5000;

/** Stores `spans` spans through `write`, and resolves when there is room for more. */
export type Put = (spans: number, write: (writer: SpanWriter) => Promise<void>) => Promise<void>;

/** Stores spans in the imported lane, closes their sessions, and brings the derived tables up to date. */
export async function storeAndClose(
  db: Database,
  settings: Settings,
  fill: (put: Put) => Promise<void>,
): Promise<{ spans: number; sessions: number }> {
  const after = Date.now() - 1;
  const writer = await spanWriterFor(db, settings, { lingerMs: LINGER_MS });
  let spans = 0;
  let failure: unknown;
  await fill(async (count, write) => {
    spans += count;
    write(writer).catch((error) => {
      failure ??= error;
    });
    await writer.congestion();
    if (failure) throw failure;
  });
  await writer.drain();
  if (failure) throw failure;

  const closer = createCloser(db, settings, createLog(settings.logLevel));
  const sessions = await withProgress('Analysing', spans, (advance) => closeImported(closer, after, advance));
  await refreshDerived(db, settings);
  return { spans, sessions };
}

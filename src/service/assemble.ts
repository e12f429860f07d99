import { createNormaliser } from '../analysis/normalise.ts';
import type { Database } from '../clickhouse/database.ts';
import { storedSecret } from '../config/data-dir.ts';
import type { Settings } from '../config/settings.ts';
import { identityKeys } from '../dialects/index.ts';
import { FORGOTTEN_POLL_MS, Forgotten } from '../ingest/forgotten.ts';
import { SpanWriter, type SpanWriterOptions } from '../ingest/span-writer.ts';
import { type Accept, createAccept } from '../receiver/accept.ts';
import { createRedactor, type Redactor } from '../redaction/index.ts';

export function redactorFor({ redaction, kafka, dataDir }: Settings): Redactor {
  const needsKey = redaction.enabled || !redaction.storeContent;
  if (redaction.key === undefined && needsKey && kafka.brokers.length > 0) {
    throw new Error('with Kafka, SPANFOLD_REDACTION_KEY must be set, to the same secret on every receiver');
  }
  return createRedactor(redaction, redaction.key ?? (needsKey ? storedSecret(dataDir, 'redaction-key') : ''));
}

export function acceptFor(settings: Settings): Accept {
  const { session, chat } = identityKeys(settings.attributes);
  return createAccept(redactorFor(settings), settings.limits, [...session, ...chat]);
}

export async function spanWriterFor(
  db: Database,
  settings: Settings,
  options: Pick<SpanWriterOptions, 'lingerMs' | 'attempt'>,
): Promise<SpanWriter> {
  const forgotten = new Forgotten(db);
  await forgotten.refresh();
  // The inserts meet and report the same faults.
  setInterval(() => forgotten.refresh().catch(() => {}), FORGOTTEN_POLL_MS).unref();
  return new SpanWriter({
    ...options,
    db,
    forgotten,
    normalise: createNormaliser(settings),
    retentionMs: settings.retention,
  });
}

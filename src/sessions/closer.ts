import type { Logger } from 'pino';
import { createRules } from '../analysis/stretch/index.ts';
import type { Database } from '../clickhouse/database.ts';
import type { Settings } from '../config/settings.ts';
import { createModelReading } from '../language-model/index.ts';
import { loadCategoriser, loadOfflineReader } from '../text-model/index.ts';
import type { Closer } from './close.ts';

export function createCloser(db: Database, settings: Settings, log: Logger): Closer {
  const rules = createRules(settings, loadOfflineReader(), loadCategoriser());
  const withReaders = createModelReading(settings, db, rules.readConversation, log);
  return {
    db,
    settings,
    log,
    withRules: (analyse) =>
      withReaders((readerOf) => analyse((sessionId) => ({ ...rules, readConversation: readerOf(sessionId) }))),
  };
}

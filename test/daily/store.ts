import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach } from 'vitest';
import { storeAndClose } from '../../src/cli/batch.ts';
import { openStore, type Store } from '../../src/clickhouse/store.ts';
import { settingsSchema } from '../../src/config/settings.ts';
import { Lane } from '../../src/sessions/lanes.ts';

const DAY = 86_400;
const EMPTIED = [
  'span_rows',
  'trace_claims',
  'arrivals',
  'stretches',
  'lane_progress',
  'refresh_progress',
  'daily_parts',
  'daily_totals',
  'daily_listed',
];

/** Seconds after T0, which is at 09:00 on 10 December 2026. */
export const onDay = (day, seconds = 0) => (day - 10) * DAY + seconds;

/** An embedded ClickHouse for a test file, emptied before each test. */
export function useStore() {
  const dataDir = mkdtempSync(join(tmpdir(), 'spanfold-daily-'));
  const settings = settingsSchema.parse({ dataDir, logLevel: 'silent' });
  const world = {
    settings,
    db: undefined,
    /** Stores, closes and refreshes, as `import` does. */
    send: (spans, keptSeconds = DAY) =>
      storeAndClose(world.db, settings, (put) => {
        const raw = spans.flat(2).map((span) => span.raw);
        const expires = Math.floor(Date.now() / 1000) + keptSeconds;
        return put(raw.length, (writer) => writer.addSpans(raw, Lane.imported, Date.now(), expires));
      }),
    /** Reads as users do, each row as an array. */
    select: async (sql) => (await (await store.reader()).db.rows(sql)).map(Object.values),
  };
  let store: Store;
  beforeAll(async () => {
    store = await openStore(settings);
    world.db = store.db;
  });
  beforeEach(() => Promise.all(EMPTIED.map((table) => world.db.command(`TRUNCATE TABLE ${table}`))));
  afterAll(async () => {
    await store?.close();
    rmSync(dataDir, { recursive: true, force: true });
  });
  return world;
}

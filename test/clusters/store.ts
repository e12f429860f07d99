import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach } from 'vitest';
import { openStore, type Store } from '../../src/clickhouse/store.ts';
import { settingsSchema } from '../../src/config/settings.ts';

/** An embedded ClickHouse for a test file, with these tables emptied before each test. */
export function useTables(...tables: string[]) {
  const dataDir = mkdtempSync(join(tmpdir(), 'spanfold-tables-'));
  const world = { settings: settingsSchema.parse({ dataDir }), store: undefined as unknown as Store };
  beforeAll(async () => {
    world.store = await openStore(world.settings);
  });
  beforeEach(() => Promise.all(tables.map((table) => world.store.db.command(`TRUNCATE TABLE ${table}`))));
  afterAll(async () => {
    await world.store?.close();
    rmSync(dataDir, { recursive: true, force: true });
  });
  return world;
}

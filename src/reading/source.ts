import type { Database } from '../clickhouse/database.ts';
import type { Store } from '../clickhouse/store.ts';
import type { Settings } from '../config/settings.ts';

/** What every query reads from. */
export interface Source {
  /** Read-only and within the query limits: for all that takes a filter or an id. */
  db: Database;
  /** For reading a session's spans back, with lists of the product's own ids that are too long for `db`. */
  spansDb: Database;
  settings: Settings;
}

export async function openSource(store: Store, settings: Settings): Promise<Source> {
  return { db: (await store.reader()).db, spansDb: store.db, settings };
}

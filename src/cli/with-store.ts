import { openStore, type Store } from '../clickhouse/store.ts';
import type { Settings } from '../config/settings.ts';

export async function withStore<Result>(settings: Settings, use: (store: Store) => Promise<Result>): Promise<Result> {
  const store = await openStore(settings);
  try {
    return await use(store);
  } finally {
    await store.close();
  }
}

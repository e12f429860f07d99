import type { Settings } from '../../config/settings.ts';
import { entityText, openSource } from '../../reading/index.ts';
import { withStore } from '../with-store.ts';

export function show(settings: Settings, id: string, step: string | undefined): Promise<void> {
  return withStore(settings, async (store) => {
    process.stdout.write(`${await entityText(await openSource(store, settings), id, step)}\n`);
  });
}

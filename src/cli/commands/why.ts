import { renderExplanation } from '../../analysis/findings/index.ts';
import type { Settings } from '../../config/settings.ts';
import { compareRuns, openSource } from '../../reading/index.ts';
import { withStore } from '../with-store.ts';

export function why(settings: Settings, id: string, otherId: string | undefined): Promise<void> {
  return withStore(settings, async (store) => {
    process.stdout.write(`${renderExplanation(await compareRuns(await openSource(store, settings), id, otherId))}\n`);
  });
}

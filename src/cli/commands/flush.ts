import type { Settings } from '../../config/settings.ts';
import { refreshDerived } from '../../derived/index.ts';
import { storeBacklog } from '../../service/backlog.ts';
import { createLog } from '../../service/log.ts';
import { createCloser } from '../../sessions/closer.ts';
import { Lane } from '../../sessions/lanes.ts';
import { saveProgress, sweptUntil } from '../../sessions/progress.ts';
import { closeImported, closeNow } from '../../sessions/sweep.ts';
import { counted } from '../progress.ts';
import { withStore } from '../with-store.ts';

/** It leaves the sweeps' own progress alone, so a span that is on its way in meanwhile is still closed in its turn. */
export function flush(settings: Settings): Promise<void> {
  const log = createLog(settings.logLevel);
  return withStore(settings, async ({ db }) => {
    const start = Date.now();
    const inUse = settings.kafka.brokers.length > 0 ? await storeBacklog(db, settings, log) : [Lane.direct];
    const swept = await sweptUntil(db);
    const lanes = [...new Set([...inUse, ...swept.keys()])].filter((lane) => lane !== Lane.imported);
    const windows = lanes.map((lane) => ({ lane, after: swept.get(lane) ?? 0, until: Number.MAX_SAFE_INTEGER }));
    const closer = createCloser(db, settings, log);
    const sessions = (await closeNow(closer, windows)) + (await closeImported(closer, start));
    await saveProgress(
      db,
      'flushed_until',
      lanes.map((lane) => ({ lane, until: start })),
    );
    await refreshDerived(db, settings);
    process.stdout.write(`Closed ${counted(sessions, 'session')}.\n`);
  });
}

import type { Settings } from '../../config/settings.ts';
import { erase } from '../../erasure/erase.ts';
import { redactText } from '../../redaction/index.ts';
import { redactorFor } from '../../service/assemble.ts';
import { createLog } from '../../service/log.ts';
import { createCloser } from '../../sessions/closer.ts';
import { counted } from '../progress.ts';
import { withStore } from '../with-store.ts';

export async function forget(settings: Settings, user: string): Promise<void> {
  const id = user.trim();
  if (id === '') throw new Error('--user is empty');
  const ids = [...new Set([id, redactText(redactorFor(settings), 'user.id', id)])];
  const traces = await withStore(settings, ({ db }) =>
    erase(createCloser(db, settings, createLog(settings.logLevel)), settings, ids),
  );
  if (traces === 0 && ids.length > 1)
    process.stderr.write('This id is stored redacted, so it is found only with the key that the receivers use.\n');
  process.stdout.write(`Removed ${counted(traces, 'trace')} and all that was made from them.\n`);
}

import type { Settings } from '../../config/settings.ts';
import { demoRequests } from '../../demo/requests.ts';
import type { FileEntry } from '../../files/otlp-file.ts';
import { withStore } from '../with-store.ts';
import { importSources } from './import.ts';

export function demo(settings: Settings): Promise<void> {
  function* entries(): Generator<FileEntry> {
    for (const request of demoRequests())
      yield { where: '', body: Buffer.from(JSON.stringify(request)), encoding: 'json' };
  }
  return withStore(settings, async ({ db }) => {
    // Its times follow today's date and its ids do not, so a second import would mix two versions of each trace.
    const isThere =
      (await db.rows("SELECT 1 FROM stretches WHERE service = 'books-mcp' AND expires > now() LIMIT 1")).length > 0;
    if (isThere) process.stdout.write('The sample traffic is already there.\n');
    else await importSources(settings, [{ name: 'the sample traffic', bytes: 0, entries }]);
  });
}

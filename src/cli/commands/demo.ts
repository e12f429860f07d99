import type { Settings } from '../../config/settings.ts';
import { demoRequests } from '../../demo/requests.ts';
import type { FileEntry } from '../../files/otlp-file.ts';
import { importSources } from './import.ts';

export function demo(settings: Settings): Promise<void> {
  function* entries(): Generator<FileEntry> {
    for (const request of demoRequests())
      yield { where: '', body: Buffer.from(JSON.stringify(request)), encoding: 'json' };
  }
  return importSources(settings, [{ name: 'the sample traffic', bytes: 0, entries }]);
}

import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll } from 'vitest';
import { storeAndClose } from '../../src/cli/batch.ts';
import { importFiles, importSources } from '../../src/cli/commands/import.ts';
import { openStore } from '../../src/clickhouse/store.ts';
import { settingsSchema } from '../../src/config/settings.ts';
import { demoRequests } from '../../src/demo/requests.ts';
import { openSource } from '../../src/reading/index.ts';
import { Lane } from '../../src/sessions/lanes.ts';
import { product } from '../support/service.ts';

/** One store for a test file, filled once. It is read in this process as `source`, and by commands through `app`. */
export function useData(fill, environment = {}) {
  const app = product(environment);
  const settings = settingsSchema.parse({ dataDir: app.dataDir, logLevel: 'silent' });
  const world = {
    app,
    settings,
    store: undefined,
    source: undefined,
    rows: (sql) => world.source.db.rows(sql),
    value: async (sql) => Object.values((await world.rows(sql))[0])[0],
    /** Stores made-up spans and closes their sessions. */
    send: (spans, withSettings = settings) =>
      storeAndClose(world.store.db, withSettings, (put) => {
        const raw = spans.flat(2).map((span) => span.raw);
        const expires = Math.floor(Date.now() / 1000) + 3600;
        return put(raw.length, (writer) => writer.addSpans(raw, Lane.imported, Date.now(), expires));
      }),
  };
  beforeAll(async () => {
    world.store = await openStore(settings);
    world.source = await openSource(world.store, settings);
    await fill(world);
  });
  afterAll(async () => {
    await world.store?.close();
    await app.close();
  });
  return world;
}

export function importFixtures({ settings }, ...folders) {
  const paths = folders.flatMap((name) => {
    const folder = fileURLToPath(new URL(`../fixtures/${name}/`, import.meta.url));
    return readdirSync(folder).flatMap((file) => (file.endsWith('.jsonl') ? folder + file : []));
  });
  return importFiles(settings, paths);
}

export function importDemo({ settings }, options) {
  function* entries() {
    for (const request of demoRequests(options))
      yield { where: '', body: Buffer.from(JSON.stringify(request)), encoding: 'json' };
  }
  return importSources(settings, [{ name: 'demo', bytes: 0, entries }]);
}

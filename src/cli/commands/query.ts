import { pipeline } from 'node:stream/promises';
import { runUserSql } from '../../clickhouse/user-sql.ts';
import type { Settings } from '../../config/settings.ts';
import { withStore } from '../with-store.ts';

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being removed
const CONTROL_CHARACTERS = /[\x00-\x08\x0b-\x1f\x7f-\x9f]/g;

export function query(settings: Settings, sql: string, format: string | undefined): Promise<void> {
  const { isTTY } = process.stdout;
  return withStore(settings, async (store) => {
    const result = await runUserSql(store, sql, format ?? (isTTY ? 'PrettyCompactNoEscapes' : 'TSVWithNames'));
    await pipeline(isTTY ? inert(result.setEncoding('utf8')) : result, process.stdout, { end: false });
  });
}

/** Stored text must not drive the terminal. */
async function* inert(texts: AsyncIterable<string>): AsyncGenerator<string> {
  for await (const text of texts) yield text.replace(CONTROL_CHARACTERS, '\ufffd');
}

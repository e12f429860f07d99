// Writes the table in docs/settings.md from the schema: npx tsx test/docs/settings-page.ts
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { SETTING_KEYS } from '../../src/config/keys.ts';

export const PAGE = fileURLToPath(new URL('../../docs/settings.md', import.meta.url));
const HEADING = '## All settings\n';

function defaultOf(schema) {
  const value = schema.def.defaultValue;
  const text = typeof value === 'object' && !Array.isArray(value) ? JSON.stringify(value) : String(value ?? '');
  return text === '' || text === '{}' ? '' : `\`${text}\``;
}

export function withTable(page) {
  const rows = SETTING_KEYS.map(
    ({ name, schema }) => `| \`${name}\` | ${defaultOf(schema)} | ${schema.description?.replaceAll('|', '\\|')} |`,
  );
  return `${page.split(HEADING)[0]}${HEADING}\n| Key | Default | Meaning |\n|---|---|---|\n${rows.join('\n')}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(PAGE, withTable(readFileSync(PAGE, 'utf8')));

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { SETTING_KEYS } from '../../src/config/keys.ts';
import { createMetrics } from '../../src/service/metrics.ts';
import { product } from '../support/service.ts';
import { PAGE, withTable } from './settings-page.ts';

const read = (path) => readFileSync(path, 'utf8');
const manual = readdirSync('docs')
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);
const pages = ['README.md', 'CHANGELOG.md', ...manual];
const quoted = (text) => [...text.matchAll(/`([\w.]+)`/g)].map(([, name]) => name);

test('the settings page is what the schema says; test/docs/settings-page.ts writes it', () => {
  expect(read(PAGE)).toBe(withTable(read(PAGE)));
  expect(SETTING_KEYS.filter(({ schema }) => !schema.description)).toEqual([]);
});

test('the tables page names every table, and every column of those that users read', async () => {
  const spanfold = product();
  onTestFinished(spanfold.close);
  const tables = await spanfold.query(
    "SELECT table, groupArray(name) AS columns FROM system.columns WHERE database = 'spanfold' GROUP BY table",
  );
  const page = read('docs/tables.md');
  expect(tables.map(({ table }) => table).filter((table) => !quoted(page).includes(table))).toEqual([]);

  const sections = [...page.matchAll(/^### `(\w+)`\n(.*?)(?=^#)/gms)];
  expect(sections.length).toBeGreaterThanOrEqual(11);
  for (const [, name, text] of sections) {
    const documented = text
      .split('\n')
      .filter((line) => line.startsWith('| `'))
      .flatMap((line) => quoted(line.split('|')[1]));
    expect([name, documented.sort()]).toEqual([name, tables.find(({ table }) => table === name).columns.sort()]);
  }
});

test('the reliability page names every metric', () => {
  const names = createMetrics()
    .registry.getMetricsAsArray()
    .map(({ name }) => name);
  expect(names.filter((name) => !read('docs/reliability.md').includes(name))).toEqual([]);
});

test.each(pages)('%s links only to files and settings that exist', (page) => {
  const links = [...read(page).matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, path]) => join(dirname(page), path));
  expect(links.filter((path) => !existsSync(path))).toEqual([]);
  const variables = read(page).match(/\bSPANFOLD_[A-Z_]*[A-Z]\b/g) ?? [];
  expect(variables.filter((variable) => !SETTING_KEYS.some((key) => key.variable === variable))).toEqual([]);
});

test('the README lists every page', () => {
  expect(manual.filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
});

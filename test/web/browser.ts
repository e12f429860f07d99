import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const QUIET = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];

const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => NAMES.map((name) => join(folder, name)))
  .find(existsSync);

/** Whether the tests in a browser must be left out. In CI none may be, so it throws. */
export function lacksBrowser() {
  if (executablePath) return false;
  const reason = `the pages are tested in Chromium, and none of ${NAMES.join(', ')} is on PATH`;
  if (process.env.CI) throw new Error(reason);
  process.stderr.write(`Left out: ${reason}\n`);
  return true;
}

/** A tab on the service. `problems` gets each script error, refusal by the page's policy, and request to another origin. */
export async function openTab(baseURL) {
  const browser = await chromium.launch({ executablePath, args: QUIET });
  const page = await browser.newPage({ baseURL, viewport: { width: 1360, height: 860 } });
  const problems: string[] = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  page.on('request', (request) => request.url().startsWith(baseURL) || problems.push(request.url()));
  return { page, problems, close: () => browser.close() };
}

/** Does what leads to another page, and waits for that page. */
export async function follow(page, action) {
  await Promise.all([page.waitForEvent('load'), action()]);
}

export const panel = (page, name) => page.getByRole('region', { name, exact: true });

/** The texts of a table's column. */
export async function column(table, title) {
  const at = (await table.locator('thead th').allTextContents()).indexOf(title);
  if (at < 0) throw new Error(`no column is titled ${title}`);
  return table.locator(`tbody td:nth-child(${at + 1})`).allTextContents();
}

export const overflow = (page) => page.evaluate(() => document.documentElement.scrollWidth - window.innerWidth);

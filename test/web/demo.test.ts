import { readFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { demoRequests } from '../../src/demo/requests.ts';
import { product } from '../support/service.ts';
import { column, follow, lacksBrowser, openTab, overflow, panel } from './browser.ts';

const numberIn = (text) => Number(/[\d,]+/.exec(text)?.[0].replaceAll(',', ''));

describe.skipIf(lacksBrowser())('the pages on the demo data', () => {
  const spanfold = product();
  let tab: Awaited<ReturnType<typeof openTab>>;
  let page: typeof tab.page;
  const open = (locator) => follow(page, () => locator.click());
  const listed = async () => numberIn(await page.locator('h1 + div').textContent());
  const firstRow = () => page.locator('tbody a').first();

  async function download(name) {
    const [file] = await Promise.all([page.waitForEvent('download'), page.getByRole('link', { name }).click()]);
    const lines = readFileSync(await file.path(), 'utf8').split('\n');
    return lines.filter(Boolean).map((line) => JSON.parse(line));
  }

  beforeAll(async () => {
    const { web } = await spanfold.start();
    // Up to midnight, so that the rows which the tests open do not change by the minute.
    const requests = [...demoRequests({ now: new Date().setUTCHours(0, 0, 0, 0) })];
    const input = requests.map((request) => JSON.stringify(request)).join('\n');
    expect((await spanfold.attempt(['import', '-'], { input })).status).toBe(0);
    tab = await openTab(web);
    page = tab.page;
  });
  afterEach(() => expect(tab.problems.splice(0)).toEqual([]));
  afterAll(async () => {
    await tab?.close();
    await spanfold.close();
  });

  test('lead from the agent that stops most at its step limit to where one such run parted, and export it', async () => {
    await page.goto('/');
    const agents = panel(page, 'Run results');
    expect((await column(agents, 'Agent'))[0]).toBe('reconciler');
    const [most, ...others] = await column(agents, 'At step limit');
    expect(new Set(others)).toEqual(new Set(['0']));

    await open(agents.getByRole('cell', { name: most }).getByRole('link'));
    expect(new Set(await column(page, 'Result'))).toEqual(new Set(['failed: max_turns']));
    const hasFailed = await column(page, 'Failed');
    await open(page.locator('tbody a').nth(hasFailed.indexOf('0')));

    const parting = page.getByText('It parts from');
    expect(await parting.textContent()).toMatch(/choose_index \(took archive\).*choose_index \(took live\)/);
    const [here, there] = await panel(page, 'Beside a typical good run').locator('tr.parted td').allTextContents();
    expect([here, there]).toEqual([expect.stringContaining('took archive'), expect.stringContaining('took live')]);
    expect(await panel(page, 'Findings').textContent()).toContain('invoice-index returned nothing');
    await parting.getByRole('link', { name: /^S\d/ }).click();
    await page.locator('li.parted > details[open]').getByRole('link', { name: 'Open its span' }).waitFor();

    const runId = new URL(page.url()).pathname.split('/').at(-1);
    const atif = await download('Export ATIF');
    expect(atif).toMatchObject([{ schema_version: 'ATIF-v1.7', agent: { name: 'reconciler' } }]);
    expect(JSON.stringify(atif)).toContain(runId);
    const [chat] = await download('Export chat');
    expect(chat.messages.filter((message) => message.role === 'tool')).toHaveLength(8);
  });

  test("link each of the overview's counts to a list of that many rows", async () => {
    // A time ago would move between the two pages.
    const from = new Date(Date.now() - 14 * 86_400_000).toISOString();
    await page.goto(`/?from=${from}&environment=production`);
    const links = await page
      .locator('.figures a strong, [aria-label="Task outcomes"] .number a, [aria-label="Run results"] .number a')
      .evaluateAll((found) => found.map((element) => [element.textContent, element.closest('a').href]));
    const counts = links.filter(([text]) => /^[\d,]+$/.test(text));
    expect(counts.length).toBeGreaterThan(20);
    for (const [text, href] of counts) {
      const list = await (await fetch(href)).text();
      expect(/<\/h1><div class="quiet">([\d,]+)/.exec(list)?.[1], href).toBe(text);
    }
  });

  test('show the error rate and the cost that SQL gives', async () => {
    const [{ errors, cost }] = await spanfold.query('SELECT sum(error_count) errors, sum(cost_usd) cost FROM sessions');
    await page.goto('/?from=1970-01-01');
    const figures = await page.locator('.figures').textContent();
    expect(figures).toContain(`${errors.toLocaleString('en-US')} failed spans`);
    expect(figures).toContain(`$${cost.toFixed(2)}`);
  });

  test("open the rows behind a chart's bar", async () => {
    await page.goto('/?from=30d');
    const canvas = panel(page, 'Task outcomes').locator('canvas');
    const { value, ...position } = await canvas.evaluate((element) => {
      const chart = window.Chart.getChart(element);
      return { ...chart.getDatasetMeta(0).data[20].getCenterPoint(), value: chart.data.datasets[0].data[20] };
    });
    await follow(page, () => canvas.click({ position }));
    expect(await listed()).toBe(value);
    expect(new Set(await column(page, 'Outcome'))).toEqual(new Set(['success']));
  });

  test('keep filters, sorting and paging in the URL', async () => {
    await page.goto('/runs?from=30d');
    await page.getByLabel('Agent', { exact: true }).fill('reconciler');
    await page.getByLabel('Result', { exact: true }).selectOption('failed');
    await open(page.getByRole('button', { name: 'Filter' }));
    await open(page.getByRole('link', { name: 'Tool calls' }));
    await open(page.getByRole('link', { name: 'Next' }));
    expect(new URL(page.url()).search).toBe('?from=30d&agent=reconciler&result=failed&sort=tool_calls&offset=50');

    const [{ runs }] = await spanfold.query(
      "SELECT count() AS runs FROM agent_runs WHERE agent = 'reconciler' AND result = 'failed'",
    );
    expect(await listed()).toBe(runs);
    expect(await page.getByLabel('Result', { exact: true }).inputValue()).toBe('failed');
    expect(await download('Export chat')).toHaveLength(runs);
  });

  test('show a cause in red only when it counts toward error rates', async () => {
    const isRed = {};
    for (const cause of ['tool_error', 'ai_rate_limit', 'cancelled']) {
      await page.goto(`/spans?from=30d&cause=${cause}`);
      const label = page.locator('tbody').getByText(cause, { exact: true }).first();
      const colour = await label.evaluate((element) => getComputedStyle(element).color);
      const [red, green] = colour.match(/\d+/g).map(Number);
      isRed[cause] = red > 2 * green;
    }
    expect(isRed).toEqual({ tool_error: true, ai_rate_limit: true, cancelled: false });
  });

  test('lead from an error group to its stack, a session, a task and its tool calls', async () => {
    await page.goto('/errors?search=QueryError');
    await open(firstRow());
    expect(await panel(page, 'Stack trace').textContent()).toMatch(/QueryError: column.*\n +at /);
    await open(panel(page, 'Latest examples').locator('a[href^="/session"]').first());
    expect(await page.locator('.facts').textContent()).toMatch(/tool_error × \d/);
    await open(panel(page, 'Tasks').getByRole('row').filter({ hasText: 'report-analyst' }).getByRole('link').first());
    expect(await page.locator('.notice').textContent()).toMatch(/^(success|struggled|abandoned|unknown) [A-Z].+\.$/);
    expect(new Set(await column(panel(page, 'Spans'), 'Role'))).toContain('tool call');
  });

  test('work by keyboard', async () => {
    await page.goto('/runs');
    const second = await page.locator('tbody a').nth(1).getAttribute('href');
    for (const key of 'jjjk') await page.keyboard.press(key);
    await follow(page, () => page.keyboard.press('Enter'));
    expect(new URL(page.url()).pathname).toBe(second);
    for (const key of ['j', 'Enter']) await page.keyboard.press(key);
    expect(await page.locator('#S1 pre').first().isVisible()).toBe(true);

    const task = await page.locator('a[href^="/tasks/"]').getAttribute('href');
    await page.keyboard.type(`/${task.split('/').at(-1)}`);
    await follow(page, () => page.keyboard.press('Enter'));
    expect(new URL(page.url()).pathname).toBe(task);
  });

  test('fit a window of 400 pixels', async () => {
    await page.setViewportSize({ width: 400, height: 800 });
    for (const path of ['/', '/arrivals', '/sessions', '/tasks', '/runs', '/spans', '/errors', '/intents']) {
      await page.goto(path);
      expect(await overflow(page), path).toBe(0);
      await open(firstRow());
      expect(await overflow(page), page.url()).toBe(0);
    }
  });

  test.each([
    ['/runs?result=won', 400, 'no_result'],
    ['/runs?colour=red', 400, 'min_repairs'],
    ['/?from=yesterday', 400, 'a time ago'],
    ['/runs/export?format=csv', 400, 'atif'],
    ['/runs/0123', 404, 'Nothing stored has the id 0123'],
    ['/find?id=nobody', 404, 'still open'],
    ['/nowhere', 404, 'There is no page at /nowhere'],
    ['/tasks?agent=nobody', 200, 'Look in all time'],
    ['/?from=2001-01-02&to=2001-01-01', 200, 'No session is in this period'],
    ['/errors?from=2149-01-01', 200, 'No error groups match'],
  ])('answer %s with %i and a way on', async (path, status, text) => {
    const response = await page.request.get(path);
    expect([response.status(), await response.text()]).toEqual([status, expect.stringContaining(text)]);
  });
});

import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { postJson, product } from '../support/service.ts';
import { column, follow, lacksBrowser, openTab, panel } from './browser.ts';
import { agentRequest } from './traffic.ts';

describe.skipIf(lacksBrowser())('a first visit', () => {
  const spanfold = product({ SPANFOLD_SESSION_IDLE: '20m' });
  let service: Awaited<ReturnType<typeof spanfold.start>>;
  let tab: Awaited<ReturnType<typeof openTab>>;

  beforeAll(async () => {
    service = await spanfold.start();
    tab = await openTab(service.web);
  });
  afterAll(async () => {
    await tab?.close();
    await spanfold.close();
  });

  test('has no page that fails for lack of data', async () => {
    for (const path of ['/', '/arrivals', '/sessions', '/tasks', '/runs', '/spans', '/errors', '/intents']) {
      expect((await fetch(service.web + path)).status, path).toBe(200);
    }
  });

  test('shows spans arriving and when their session closes, and then the results, however old they are', async () => {
    const { page } = tab;
    await page.goto('/');
    await page.getByText('Waiting for spans').waitFor();

    await postJson(service.http, agentRequest({ start: Date.parse('2024-03-05T10:00:00Z') }));
    const open = panel(page, 'Open sessions');
    await open.getByRole('table').waitFor();
    // Only the root names the session, and the other spans of its trace must not pass for a second one.
    expect(await column(open, 'Session')).toEqual(['session']);
    expect(await column(open, 'Spans')).toEqual(['6']);
    expect(await column(open, 'Closes')).toEqual(['in 20 minutes']);
    expect(await column(panel(page, 'Latest spans'), 'Span')).toContain('calling tool_error');

    await spanfold.run('flush');
    await page.getByText('this is the last week with data').waitFor();
    expect(await column(panel(page, 'Run results'), 'Agent')).toEqual(['helper']);
    await follow(page, () => page.getByRole('link', { name: 'Tasks', exact: true }).click());
    expect(await column(page, 'Started (UTC)')).toEqual(['2024-03-05 10:00:00']);
    expect(tab.problems).toEqual([]);
  });

  test('gives a request that works, and says when the service is gone', async () => {
    const { page } = tab;
    await page.goto('/arrivals');
    const [, url, body] = /^curl (\S+).*-d '(.*)'$/s.exec(await page.getByText(/^curl /).textContent());
    expect(url).toBe(`${service.http}/v1/traces`);
    await postJson(service.http, body);
    await panel(page, 'Open sessions').getByText('test-session').waitFor();

    expect(await page.getByText('does not answer').isVisible()).toBe(false);
    await service.stop();
    await page.getByText('does not answer').waitFor();
  });
});

import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { postJson, product } from '../support/service.ts';
import { follow, lacksBrowser, openTab, overflow } from './browser.ts';
import { agentRequest } from './traffic.ts';

/** It would leave an attribute, a title or a text, and make an element of its own. */
const markup = (field) => `'"></title><img data-${field} src=x onerror=alert()>&lt;`;

describe.skipIf(lacksBrowser())('markup in every field', () => {
  const spanfold = product();
  const fields = new Set();
  const text = (field) => fields.add(field) && markup(field);
  let service: Awaited<ReturnType<typeof spanfold.start>>;
  let tab: Awaited<ReturnType<typeof openTab>>;

  beforeAll(async () => {
    service = await spanfold.start();
    const send = (trace, session) =>
      postJson(
        service.http,
        agentRequest({ start: Date.now() - 60_000, trace, text, session, user: text('user') + trace }),
      );
    for (const [trace, session] of ['..', text('session'), `${text('session')}/?#%`].entries())
      await send(trace + 1, session);
    await spanfold.run('flush');
    await send(4, text('open'));
    tab = await openTab(service.web);
  });
  afterAll(async () => {
    await tab?.close();
    await spanfold.close();
  });

  test('is shown as text, on every page that a link leads to', async () => {
    const { page, problems } = tab;
    await page.setViewportSize({ width: 400, height: 800 });
    const kindOf = ({ pathname, searchParams }) =>
      pathname === '/session' || pathname.endsWith('01')
        ? `${pathname}?${searchParams}`
        : pathname.replace(/\/\w{32}/, '/id');
    const found = new Map([['/', '/']]);
    let shown = '';
    for (const href of found.values()) {
      expect((await page.goto(href)).status(), href).toBe(200);
      expect(await page.locator('img[src=x], [onerror]').count(), href).toBe(0);
      expect(await overflow(page), href).toBe(0);
      shown += await page.locator('main').textContent();
      for (const link of await page.locator('a').evaluateAll((links) => links.map((a) => a.href))) {
        const kind = kindOf(new URL(link));
        if (!found.has(kind) && kind !== '/runs/export') found.set(kind, link.replace(/#.*/, ''));
      }
    }
    const escaped = (field) => shown.includes(markup(field)) || shown.includes(JSON.stringify(markup(field)));
    expect([...fields].filter((field) => !escaped(field))).toEqual([]);
    expect(problems).toEqual([]);
  }, 180_000);

  test('is shown as text when it comes from the URL', async () => {
    const value = encodeURIComponent(markup('query'));
    for (const path of [`/tasks?agent=${value}&service=${value}`, `/find?id=${value}`, `/runs?${value}=1`]) {
      const body = await (await fetch(service.web + path)).text();
      expect(body).toContain('&lt;img data-query');
      expect(body).not.toContain('<img data-query');
    }
  });

  test('is cut when long, and shown whole on request', async () => {
    const { page } = tab;
    await page.goto('/runs');
    await follow(page, () => page.locator('tbody a').first().click());
    await page.locator('#S3 summary').click();
    expect(await page.locator('#S3').innerText()).not.toContain('middle');
    await follow(page, () => page.getByRole('link', { name: /^Show all/ }).click());
    expect(await page.locator('#S3').innerText()).toContain('middle');
  });

  test('could not run even if it got into a page', async () => {
    const { page, problems } = tab;
    await page.goto('/');
    await page.evaluate(() =>
      document.body.insertAdjacentHTML('beforeend', '<button id="added" onclick="window.ran = true">go</button>'),
    );
    await page.locator('#added').click();
    expect(await page.evaluate(() => window.ran)).toBeUndefined();
    expect(problems).toEqual([expect.stringContaining('Content Security Policy')]);
  });
});

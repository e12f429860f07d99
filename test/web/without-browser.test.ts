import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { settingsSchema } from '../../src/config/settings.ts';
import { slotsBetween } from '../../src/reading/overview-slots.ts';
import { webApp } from '../../src/web/app.ts';
import { Cause } from '../../src/web/parts/labels.tsx';

test("a chart's slots cover any period, and stay few", () => {
  const time = fc.integer({ min: 0, max: Date.UTC(2149, 0) });
  const length = fc.oneof(fc.integer({ min: 1, max: 10 ** 9 }), fc.integer({ min: 1, max: 10 ** 12 }));
  fc.assert(
    fc.property(time, length, (fromMs, lengthMs) => {
      const { startMs, widthMs, count } = slotsBetween(fromMs, fromMs + lengthMs);
      expect(fromMs - startMs).toSatisfy((before) => before >= 0 && before < widthMs);
      expect(startMs + count * widthMs - fromMs - lengthMs).toSatisfy((after) => after >= 0 && after < widthMs);
      expect(count).toBeLessThan(50);
    }),
    { seed: 1 },
  );
});

test("the caller's mistake is not shown as an error of the product", () => {
  expect(String(Cause({ cause: 'http_4xx' }))).not.toContain('bad');
  expect(String(Cause({ cause: 'http_5xx' }))).toContain('bad');
});

test('a query that fails gives a page with its cause, and a line in the log', async () => {
  const db = { rows: () => Promise.reject(new Error('Timeout exceeded\nwhile reading private text')) };
  const log = { error: vi.fn() };
  const app = await webApp({ db, reader: async () => ({ db }) }, settingsSchema.parse({}), log, undefined);
  const response = await app.request('/runs?from=90d');
  const body = await response.text();
  expect(response.status).toBe(500);
  expect(body).toContain('Timeout exceeded');
  expect(body).toContain('<a href="/runs?from=90d">Try again</a>');
  expect(body).not.toContain('private text');
  expect(log.error).toHaveBeenCalledWith({ cause: 'Timeout exceeded' }, expect.any(String));
});

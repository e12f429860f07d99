import { setTimeout as sleep } from 'node:timers/promises';
import { Hono } from 'hono';
import type { Guard } from '../access/guard.ts';
import { causeOf } from './log.ts';
import type { Metrics } from './metrics.ts';

const CHECK_TIMEOUT_MS = 2000;

export type Checks = Map<string, () => unknown>;

/** Health and metrics, which hold no users' data and need no key, in front of whatever `reading` gives, which does. */
export function statusApp(metrics: Metrics, checks: Checks, guard: Guard, reading: () => Hono | undefined): Hono {
  return new Hono()
    .use(async (c, next) => {
      const objection = guard.objectionToPage(c.req.header('host'), c.req.header('origin'));
      return objection ? c.text(objection, 403) : next();
    })
    .get('/healthz', (c) => c.text('ok\n'))
    .get('/readyz', async (c) => {
      const problems = await problemsOf(checks);
      return problems ? c.text(problems, 503) : c.text('ready\n');
    })
    .get('/metrics', async (c) => c.text(await metrics.scrape(), 200, { 'content-type': metrics.registry.contentType }))
    .all('*', (c) => {
      if (guard.acceptsKey(c.req.header('authorization'))) return reading()?.fetch(c.req.raw, c.env) ?? c.notFound();
      const challenge = { 'www-authenticate': 'Basic realm="spanfold"' };
      return c.text('give one of the keys in SPANFOLD_READ_KEYS, as a bearer key or as the password\n', 401, challenge);
    });
}

/** A line for each check that fails. */
export async function problemsOf(checks: Checks): Promise<string> {
  return (await Promise.all([...checks].map(problemOf))).join('');
}

async function problemOf([name, check]: [string, () => unknown]): Promise<string> {
  const timeout = sleep(CHECK_TIMEOUT_MS, `${name}: no answer\n`, { ref: false });
  const outcome = (async () => check())().then(
    () => '',
    (error) => `${name}: ${causeOf(error)}\n`,
  );
  return Promise.race([outcome, timeout]);
}

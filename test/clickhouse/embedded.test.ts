import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { useEmbedded } from '../../src/clickhouse/embedded/index.ts';
import { MIGRATIONS } from '../../src/clickhouse/migrations/index.ts';
import { openStore } from '../../src/clickhouse/store.ts';
import { runUserSql } from '../../src/clickhouse/user-sql.ts';
import { settingsSchema } from '../../src/config/settings.ts';
import { agentTurn, request } from '../support/requests.ts';
import { postJson, product } from '../support/service.ts';

const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 100 });

async function engineOf(dataDir) {
  const engine = await useEmbedded({ dataDir });
  await engine.release();
  return engine;
}

test('processes that start at once share one engine and one set of tables', async () => {
  const spanfold = product();
  onTestFinished(spanfold.close);
  const results = await Promise.all(
    [1, 2, 3].map(() => spanfold.query('SELECT uniq(version) AS applied FROM migrations')),
  );
  expect(results).toEqual(Array(3).fill([{ applied: MIGRATIONS.length }]));
  expect(statSync(spanfold.dataDir).mode & 0o777).toBe(0o700);
});

test('a killed engine is started again, a killed service takes its engine along, and what was acknowledged stays', async () => {
  const spanfold = product();
  onTestFinished(spanfold.close);
  const service = await spanfold.start();
  const send = async (trace) =>
    expect((await postJson(service.http, request(agentTurn(trace, 0, { 'session.id': 's' })))).status).toBe(200);
  await send('a');
  process.kill((await engineOf(spanfold.dataDir)).endpoint.pid, 'SIGKILL');
  await eventually(() => send('b'));

  const { url } = await engineOf(spanfold.dataDir);
  await service.stop('SIGKILL');
  await eventually(() => expect(fetch(url)).rejects.toThrow());
  await spanfold.run('flush');
  expect(await spanfold.query('SELECT span_count, run_count FROM sessions')).toEqual([{ span_count: 8, run_count: 2 }]);
});

describe("users' SQL", () => {
  const { folder, dataDir, close } = product();
  const secret = join(folder, 'secret.txt');
  const stores = {};
  const run = async (store, sql) => text(await runUserSql(stores[store], sql, 'TSV'));

  beforeAll(async () => {
    writeFileSync(secret, 'private');
    const query = { timeout: '1s', rows: 1000, memoryBytes: 200 << 20 };
    stores.embedded = await openStore(settingsSchema.parse({ dataDir, query }));
    // This engine cannot create users, as an outside server may not.
    const { url, username: user, password } = stores.embedded.connection;
    stores.outside = await openStore(settingsSchema.parse({ query, clickhouse: { url, user, password } }));
  });
  afterAll(async () => {
    for (const store of Object.values(stores)) await store.close();
    await close();
  });

  describe.each(['embedded', 'outside'])('on an %s server', (store) => {
    test('reads our tables', async () => {
      expect(await run(store, 'WITH 1 AS one SELECT count() + one FROM spanfold.spans FORMAT CSV;')).toBe('1\n');
      expect(await run(store, 'SHOW TABLES')).toContain('agent_runs');
      expect(await run(store, 'DESCRIBE tasks')).toContain('outcome');
    });

    test.each([
      'DROP TABLE span_rows',
      'INSERT INTO forgotten VALUES',
      `SELECT file('${secret}')`,
      `SELECT arrayMap(file, ['${secret}'])`,
      `SELECT * FROM file('${secret}', LineAsString)`,
      `SELECT * FROM format(TSV, 'a String, b String DEFAULT file(a)', '${secret}')`,
      `SELECT 1 INTO OUTFILE '${secret}.out'`,
      "SELECT 1 SETTINGS additional_result_filter = '1'",
      "SELECT 1 FORMAT TSV SETTINGS additional_result_filter = '1'",
      'SELECT * FROM system.processes',
      'SELECT 1 IN system.users',
    ])('is refused %s', async (sql) => {
      await expect(run(store, sql)).rejects.toThrow(/not allowed|are allowed|privileges|Syntax error|readonly/);
    });

    test.each([
      ['SELECT sum(cityHash64(number)) FROM numbers(1e12)', /Timeout|too long/],
      ['SELECT number FROM numbers(5000)', /Limit for result/],
      ['SELECT length(groupArray(repeat(toString(number), 2000))) FROM numbers(1e6)', /memory limit/i],
    ])('is stopped in %s', async (sql, limit) => {
      await expect(run(store, sql)).rejects.toThrow(limit);
    });
  });

  test('the engine lets nobody in without a password', async () => {
    const response = await fetch(`${stores.embedded.connection.url}/?query=SELECT+1`);
    expect([response.ok, await response.text()]).toEqual([
      false,
      expect.stringContaining('USER_SESSION_LIMIT_EXCEEDED'),
    ]);
  });
});

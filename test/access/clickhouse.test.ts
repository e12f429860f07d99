import { once } from 'node:events';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { READER, STRICT_READER } from '../../src/clickhouse/embedded/server-config.ts';
import { certificate } from '../support/certificates.ts';
import { agentTurn, request } from '../support/requests.ts';
import { postJson, product, startClickHouse } from '../support/service.ts';

const spanfold = product();
const world = {};
const query = (sql, env) => spanfold.attempt(['query', sql, '--format', 'TSV'], { env: { ...world.env, ...env } });

beforeAll(async () => {
  world.clickhouse = await startClickHouse();
  const { httpPort, writerPassword } = world.clickhouse.engine.endpoint;
  const { cert, key, certFile } = certificate(spanfold.folder, 'clickhouse');
  world.proxy = createServer({ cert, key }, (client) =>
    pipeline(client, connect(httpPort, '127.0.0.1'), client, () => client.destroy()),
  );
  await once(world.proxy.listen(0, '127.0.0.1'), 'listening');
  world.origin = `https://127.0.0.1:${world.proxy.address().port}`;
  world.env = {
    SPANFOLD_CLICKHOUSE_URL: world.origin.replace('//', `//spanfold:${writerPassword}@`),
    SPANFOLD_CLICKHOUSE_CA_FILE: certFile,
  };
});
afterAll(async () => {
  await spanfold.close();
  world.proxy?.close();
  await world.clickhouse?.stop();
});

test('spans are stored, closed and read over TLS, and the log holds no password', async () => {
  const env = { ...world.env, SPANFOLD_SESSION_IDLE: '1s', SPANFOLD_LOG_LEVEL: 'debug' };
  const service = await spanfold.start({ role: 'receiver,processor', env });
  await postJson(service.http, request(agentTurn('a', 0, { 'session.id': 'sealed' })));
  await vi.waitFor(
    async () => expect((await query('SELECT session_id, span_count FROM sessions')).stdout).toBe('sealed\t4\n'),
    { timeout: 50_000, interval: 1500 },
  );
  expect(service.log.join()).not.toContain(world.clickhouse.engine.endpoint.writerPassword);
});

test.concurrent.each([
  ['no authority', ''],
  ['another authority', certificate(spanfold.folder, 'stranger').certFile],
])('with %s the certificate is refused', async (_, caFile) => {
  const { status, stderr } = await query('SELECT 1', { SPANFOLD_CLICKHOUSE_CA_FILE: caFile });
  expect(stderr).toMatch(new RegExp(`^spanfold: ClickHouse at ${world.origin}: self.signed certificate.*\n$`));
  expect(status).toBe(1);
});

test.concurrent.each([READER, STRICT_READER])('SQL runs as %s, whose profile is read-only already', async (user) => {
  const { stdout, stderr } = await query('SELECT currentUser()', {
    SPANFOLD_CLICKHOUSE_READER_USER: user,
    SPANFOLD_CLICKHOUSE_READER_PASSWORD: world.clickhouse.engine.endpoint.readerPassword,
  });
  expect(stderr + stdout).toBe(`${user}\n`);
});

test.concurrent('where no reading user can be created, SQL runs read-only as the writer', async () => {
  expect((await query("SELECT currentUser(), getSetting('readonly')")).stdout).toBe('spanfold\t1\n');
});

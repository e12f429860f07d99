import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { agentTurn, attributes, hexId, request, span } from '../support/requests.ts';
import { product } from '../support/service.ts';

function setUp(...requests) {
  const spanfold = product();
  onTestFinished(spanfold.close);
  const file = join(spanfold.folder, 'spans.jsonl');
  writeFileSync(file, requests.map((one) => (typeof one === 'string' ? one : JSON.stringify(one))).join('\n'));
  return { ...spanfold, file };
}

const EVERYTHING = [
  'spans',
  'otel_traces',
  'sessions',
  'session_traces',
  'tasks',
  'agent_runs',
  'error_groups',
  'operation_errors',
  'model_usage',
]
  .map((table) => `SELECT '${table}' AS name, arraySort(groupArray(toString(tuple(*)))) AS rows FROM ${table}`)
  .join(' UNION ALL ');
const everything = (spanfold) => spanfold.query(`SELECT * FROM (${EVERYTHING}) ORDER BY name`);

const failing = (trace, ids, text) => agentTurn(trace, 0, ids, { toolError: 'the warehouse is closed', text });
const threeUsers = [1, 2, 3].map((user) =>
  request(failing(`t${user}`, { 'session.id': `s${user}`, 'user.id': `u${user}` })),
);

test('importing twice, or reprocessing with the same settings, changes nothing', async () => {
  const link = { traceId: hexId('x', 32), spanId: hexId('y', 16), attributes: attributes({ why: 'retry' }) };
  const event = {
    name: 'retry',
    timeUnixNano: '1796893200123456789',
    attributes: attributes({ attempt: 2, note: '' }),
  };
  const spanfold = setUp(
    ...threeUsers,
    request(span('t1/rich', { parent: 'root', kind: 2, events: [event], links: [link], traceState: 'a=b' })),
  );
  expect(await spanfold.run('import', spanfold.file)).toBe('Imported 13 spans in 3 sessions.\n');
  const first = await everything(spanfold);
  expect(first.filter((table) => table.rows.length === 0)).toEqual([]);
  expect(await spanfold.query("SELECT * FROM otel_traces WHERE SpanName = 'rich'")).toMatchObject([
    {
      SpanKind: 'Server',
      ParentSpanId: hexId('t1/root', 16),
      Duration: 1e9,
      ResourceAttributes: { 'service.name': 'shop' },
      'Events.Timestamp': ['2026-12-10 09:00:00.123456789'],
      'Events.Attributes': [{ attempt: '2', note: '' }],
      'Links.SpanId': [link.spanId],
      'Links.Attributes': [{ why: 'retry' }],
    },
  ]);
  await spanfold.run('import', spanfold.file);
  expect(await spanfold.run('reprocess')).toBe('Reprocessed 13 spans in 3 sessions.\n');
  expect(await everything(spanfold)).toEqual(first);
});

test('import keeps the good lines, names the bad ones, and fails', async () => {
  const spanfold = setUp(threeUsers[0], '{"resourceSpans": [nonsense]}', threeUsers[1]);
  const { status, stderr } = await spanfold.attempt(['import', spanfold.file, 'missing.json', '-'], {
    input: JSON.stringify(threeUsers[2]),
  });
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/missing\.json: ENOENT.*\nspanfold: .*spans\.jsonl, line 2: invalid JSON/),
  ]);
  expect(await spanfold.query('SELECT count() AS sessions FROM sessions')).toEqual([{ sessions: 3 }]);
});

test('reprocess applies new prices and attribute keys to the days asked for', async () => {
  const day = (trace, index) => request(agentTurn(trace, index * 86_400, {}, { everywhere: { visit: `v${index}` } }));
  const spanfold = setUp(day('a', 0), day('b', 1));
  await spanfold.run('import', spanfold.file);
  const env = {
    SPANFOLD_ATTRIBUTES_SESSION: 'visit',
    SPANFOLD_PRICES_MODELS: JSON.stringify({ 'gpt-4o-mini': { input: 1000, output: 0 } }),
  };
  expect((await spanfold.attempt(['reprocess', '--from', '2026-12-11', '--to', '2026-12-11'], { env })).stderr).toBe(
    '',
  );
  expect(
    await spanfold.query('SELECT session_id, round(cost_usd, 2) AS cost FROM sessions ORDER BY start_time'),
  ).toEqual([
    { session_id: `trace:${hexId('a', 32)}`, cost: 0 },
    { session_id: 'v1', cost: 0.2 },
  ]);
  expect(await spanfold.query('SELECT count() AS spans FROM spans')).toEqual([{ spans: 8 }]);
});

test('forget removes a person from every table, by an id that was redacted, and an import does not bring them back', async () => {
  const email = 'leaver@example.com';
  const theirs = [
    failing('own', { 'session.id': 'gone-session', 'user.id': email }, 'Ship my xylophone'),
    failing('unnamed', { 'session.id': 'gone-session' }, 'Ship my xylophone again'),
    failing('fallback', { 'user.id': email }, 'Tune my xylophone'),
    failing('shared', { 'session.id': 's1', 'user.id': email }, 'Sell my xylophone'),
  ];
  const spanfold = setUp(...threeUsers, ...theirs.map((spans) => request(spans)));
  await spanfold.run('import', spanfold.file);
  const [{ user_id }] = await spanfold.query("SELECT user_id FROM sessions WHERE session_id = 'gone-session'");
  expect(user_id).toMatch(/^\[EMAIL/);
  expect(await spanfold.run('forget', '--user', email)).toContain('4 traces');

  const tables = (await spanfold.query('SHOW TABLES')).map(({ name }) => name).filter((name) => name !== 'forgotten');
  const marks = ['xylophone', 'gone-session', user_id, hexId('own', 32), hexId('shared', 32)].map(
    (mark) => `'${mark}'`,
  );
  const search = tables.map(
    (table) => `SELECT '${table}' AS name FROM ${table} WHERE multiSearchAny(toString(tuple(*)), [${marks}])`,
  );
  expect(await spanfold.query(search.join(' UNION ALL '))).toEqual([]);
  await spanfold.run('import', spanfold.file);
  expect(
    await spanfold.query(
      'SELECT count() AS runs, (SELECT (failures, users) FROM error_groups).1 AS failures FROM agent_runs',
    ),
  ).toEqual([{ runs: 3, failures: 3 }]);
});

test('demo adds its traffic once', async () => {
  const spanfold = setUp();
  expect(await spanfold.run('demo')).toMatch(/^Imported [\d,]{6} spans/);
  expect(await spanfold.run('demo')).toContain('already there');
});

test.each([
  [['query', 'SELECT nothing FROM spans'], {}, /nothing/],
  [
    ['query', 'SELECT 1'],
    { SPANFOLD_CLICKHOUSE_URL: 'http://me:hunter2@127.0.0.1:1' },
    /^spanfold: ClickHouse at http:\/\/127.0.0.1:1: .*ECONNREFUSED/,
  ],
  [['start'], { SPANFOLD_KAFKA_BROKERS: '127.0.0.1:1' }, /SPANFOLD_REDACTION_KEY/],
  [['start', '--role', 'reader'], {}, /receiver, processor, web/],
  [['reprocess', '--from', '2026-02-30'], {}, /YYYY-MM-DD/],
])('%j fails with one plain message', async (args, env, message) => {
  const { status, stdout, stderr } = await setUp().attempt(args, { env });
  expect([status, stdout, stderr.split('\n')]).toEqual([1, '', [expect.stringMatching(message), '']]);
});

import { expect, test } from 'vitest';
import { intentClusters } from '../../src/derived/clusters.ts';
import { FLIGHTS, LONE, PASSWORDS } from './intents.ts';
import { useTables } from './store.ts';

const DAY = 86_400;
const BLANK_TASK = {
  ...Object.fromEntries(
    'user_id chat_id document_id name category outcome_evidence service environment release'
      .split(' ')
      .map((name) => [name, '']),
  ),
  ...{ signals: [], surfaces: [], agents: [], error_causes: {} },
  ...{ start_time: 0, end_time: 0, user_messages: 1, span_count: 1, error_count: 0, output_tokens: 0 },
};
const columnsOf = (task) => Object.fromEntries(Object.entries(task).map(([name, value]) => [name, [value]]));
const world = useTables('stretches', 'cluster_centres', 'cluster_members', 'lone_intents');
const select = async (sql) => (await world.store.reader()).db.rows(sql);
const clusterIds = async () =>
  Object.fromEntries((await select('SELECT session_id, cluster_id FROM tasks')).map(Object.values));

/** Closes a session for each task, named after its intent unless it has a `session`, and refreshes the clusters. */
async function close(tasks, { keptDays = 1 } = {}) {
  const { db } = world.store;
  const since = await db.now();
  const rows = tasks.map((given) => {
    const { session = given.intent ?? given, ...fields } = typeof given === 'string' ? { intent: given } : given;
    const task = {
      task_id: session,
      kind: 'conversation',
      outcome: 'unknown',
      input_tokens: 10,
      cost_usd: 0.25,
      ...fields,
    };
    const expires = Math.floor(since / 1e6) + keptDays * DAY;
    return { bucket: 1, session_id: session, version: since, expires, tasks: columnsOf({ ...BLANK_TASK, ...task }) };
  });
  await db.insert('stretches', rows);
  await intentClusters.refresh(db, { since, version: await db.now() }, world.settings);
}

test('tasks that share a goal share an id, and the cluster is labelled with one of their intents', async () => {
  await close([...PASSWORDS, ...FLIGHTS.slice(1), LONE, { session: 'silent', intent: '' }]);
  const ids = await clusterIds();
  expect([ids[LONE], ids.silent]).toEqual(['', '']);
  expect(await select('SELECT cluster_id, label, task_count FROM intent_clusters ORDER BY task_count DESC')).toEqual([
    { cluster_id: ids[PASSWORDS[0]], label: expect.toBeOneOf(PASSWORDS), task_count: 3 },
    { cluster_id: ids[FLIGHTS[1]], label: expect.toBeOneOf(FLIGHTS), task_count: 2 },
  ]);
  expect(ids[PASSWORDS[0]]).toMatch(/^[0-9a-f]{16}$/);
});

test('ids stay as more tasks come, and a lone task is grouped once another like it does', async () => {
  await close([...PASSWORDS, FLIGHTS[0]]);
  const before = await clusterIds();
  expect(before[FLIGHTS[0]]).toBe('');
  await close(['password reset please', FLIGHTS[1]]);
  const after = await clusterIds();
  for (const intent of [...PASSWORDS, 'password reset please']) expect(after[intent]).toBe(before[PASSWORDS[0]]);
  expect(after[FLIGHTS[0]]).not.toBe('');
  expect(after[FLIGHTS[0]]).toBe(after[FLIGHTS[1]]);
});

test('a session that is closed again is not a second task', async () => {
  await close([...PASSWORDS, LONE]);
  const before = await clusterIds();
  await close([...PASSWORDS, LONE]);
  await close([LONE, FLIGHTS[0]]);
  expect(await clusterIds()).toEqual({ ...before, [FLIGHTS[0]]: '' });
});

test('a cluster is kept for as long as its newest task', async () => {
  await close(PASSWORDS);
  await close([{ session: 'later', intent: PASSWORDS[0] }], { keptDays: 30 });
  const lasting = (table) => `(SELECT count() FROM ${table} FINAL WHERE expires > now() + INTERVAL 29 DAY)`;
  expect(
    await world.store.db.rows(
      `SELECT ${lasting('cluster_members')} AS members, ${lasting('cluster_centres')} AS centres`,
    ),
  ).toEqual([{ members: 1, centres: 1 }]);
});

test("a label goes when its task does, and users' text stays text", async () => {
  const odd = "'); DROP TABLE tasks; -- {since:UInt64} \\ \u2028 \r\n";
  await close([...PASSWORDS, { session: 'a', intent: odd }, { session: 'b', intent: odd }]);
  const labels = async () => (await select('SELECT label FROM intent_clusters ORDER BY label')).map((row) => row.label);
  const [first, label] = await labels();
  expect(first).toBe(odd);
  await world.store.db.command('DELETE FROM stretches WHERE session_id = {label:String}', { label });
  expect(await labels()).toEqual([odd, expect.toBeOneOf(PASSWORDS.filter((intent) => intent !== label))]);
});

test('outcomes and cost are given for each kind of task', async () => {
  await close([
    { intent: PASSWORDS[0], outcome: 'success' },
    { intent: PASSWORDS[1], outcome: 'struggled' },
    { intent: PASSWORDS[2] },
    { session: 'tool', intent: PASSWORDS[0], kind: 'tool', cost_usd: null },
  ]);
  const label = expect.toBeOneOf(PASSWORDS);
  expect(await select('SELECT * FROM cluster_outcomes ORDER BY kind')).toMatchObject([
    {
      label,
      kind: 'conversation',
      task_count: 3,
      success: 1,
      struggled: 1,
      abandoned: 0,
      unknown: 1,
      success_rate: 0.5,
      cost_usd: 0.75,
    },
    { label, kind: 'tool', task_count: 1, success_rate: null, unpriced_tasks: 1, cost_usd: null },
  ]);
});

import { describe, expect, test } from 'vitest';
import { parseTime } from '../../src/reading/filters.ts';
import * as reading from '../../src/reading/index.ts';
import { importDemo, useData } from './support.ts';

const NOW = Date.UTC(2026, 5, 12);
const world = useData((it) => importDemo(it, { now: NOW, days: 3 }));

const LISTS = {
  sessions: [reading.listSessions, 'sessions', 'session_id'],
  tasks: [reading.listTasks, 'tasks', 'task_id'],
  runs: [reading.listRuns, 'agent_runs', 'run_id'],
  spans: [reading.listSpans, 'spans', 'span_id'],
  error_groups: [reading.listErrorGroups, 'error_groups', 'fingerprint'],
  clusters: [reading.listClusters, 'intent_clusters', 'cluster_id'],
};

async function everyRow(entity, given, limit = 500) {
  const rows = [];
  for (let offset = 0; offset !== null; ) {
    const page = await LISTS[entity][0](world.source, { ...given, limit, offset });
    rows.push(...page.rows);
    offset = page.nextOffset;
  }
  return rows;
}

const DAY = { from: '2026-06-10', to: '2026-06-11' };
const ON_DAY = "toDate(start_time) = '2026-06-10'";

describe('a filter gives the rows that plain SQL does', () => {
  test.each([
    ['sessions', DAY, "end_time >= '2026-06-10' AND start_time < '2026-06-11'"],
    ['sessions', { min_errors: '2' }, 'error_count >= 2'],
    [
      'sessions',
      { cause: 'exception', environment: 'production' },
      "error_causes['exception'] > 0 AND environment = 'production'",
    ],
    ['sessions', { min_cost_usd: '0.02' }, 'cost_usd >= 0.02'],
    [
      'tasks',
      { ...DAY, kind: 'conversation', outcome: 'struggled' },
      `${ON_DAY} AND kind = 'conversation' AND outcome = 'struggled'`,
    ],
    ['tasks', { agent: 'reconciler', surface: 'web' }, "has(agents, 'reconciler') AND has(surfaces, 'web')"],
    ['tasks', { signal: 'frustration' }, "has(signals, 'frustration')"],
    ['tasks', { min_errors: 1, min_duration_ms: 5000 }, 'error_count > 0 AND duration_ms >= 5000'],
    ['tasks', { search: 'RECONCILE' }, "intent ILIKE '%reconcile%'"],
    ['runs', { ...DAY, result: 'failed' }, `${ON_DAY} AND result = 'failed'`],
    ['runs', { agent: 'reconciler', reason: 'max_turns' }, "agent = 'reconciler' AND reason = 'max_turns'"],
    ['runs', { kind: 'mcp', service: 'books-mcp' }, "kind = 'mcp'"],
    ['runs', { min_failed_tool_calls: 1, min_repairs: 1 }, 'failed_tool_calls > 0 AND repairs > 0'],
    ['runs', { min_repeats: 2, max_duration_ms: 9000 }, 'repeats > 1 AND duration_ms <= 9000'],
    [
      'runs',
      { finding: 'close_decision' },
      "run_id IN (SELECT run_id FROM run_findings WHERE kind = 'close_decision')",
    ],
    ['spans', { ...DAY, cause: 'tool_error' }, `${ON_DAY} AND error_cause = 'tool_error'`],
    ['spans', { has_error: 'true', min_duration_ms: 100 }, "error_cause != '' AND duration_ms >= 100"],
    ['error_groups', { cause: 'exception' }, "has(causes, 'exception')"],
    ['clusters', {}, '1'],
  ])('%s %j', async (entity, filters, condition) => {
    const [, table, id] = LISTS[entity];
    const expected = await world.rows(`SELECT DISTINCT ${id} AS id FROM ${table} WHERE ${condition} ORDER BY id`);
    expect(expected.length).toBeGreaterThan(0);
    expect((await everyRow(entity, filters)).map((row) => row[id]).sort()).toEqual(expected.map((row) => row.id));
  });

  test.each([
    ['tasks', 'tasks', 'cluster_id'],
    ['tasks', 'tasks', 'category'],
    ['tasks', 'tasks', 'session_id'],
    ['sessions', 'sessions', 'user_id'],
    ['runs', 'agent_runs', 'task_id'],
    ['runs', 'agent_runs', 'session_id'],
    ['spans', 'spans', 'trace_id'],
  ])('%s in %s by %s', async (entity, table, column) => {
    const [{ value, n }] = await world.rows(
      `SELECT ${column} AS value, count() AS n FROM ${table} WHERE value != '' GROUP BY value ORDER BY n DESC LIMIT 1`,
    );
    const rows = await everyRow(entity, { [column]: value });
    expect(rows.map((row) => row[column])).toEqual(Array(n).fill(value));
  });

  test("a session's spans, and an error group's", async () => {
    const [session] = (await reading.listSessions(world.source, { sort: 'span_count' })).rows;
    expect(await everyRow('spans', { session_id: session.session_id })).toHaveLength(session.span_count);
    const [{ fingerprint }] = (await reading.listErrorGroups(world.source)).rows;
    const count = await world.value(`SELECT count() FROM spans WHERE error_fingerprint = '${fingerprint}'`);
    expect(await everyRow('spans', { fingerprint })).toHaveLength(count);
  });
});

test.each([
  ['runs', { sort: 'tool_calls', agent: 'reconciler' }, 13],
  ['tasks', { sort: 'cost_usd', order: 'asc', kind: 'conversation' }, 60],
  ['sessions', { sort: 'task_count' }, 90],
  ['spans', { sort: 'duration_ms', has_error: true }, 40],
  ['clusters', { sort: 'task_count' }, 5],
])('pages of %s %j hold each row once, in order, though values tie', async (entity, given, limit) => {
  const rows = await everyRow(entity, given, limit);
  expect(rows.length).toBeGreaterThan(limit);
  expect(rows).toEqual(await everyRow(entity, given));
  const values = rows.map((row) => row[given.sort]).filter((value) => value !== null);
  expect(values).toEqual(values.toSorted((a, b) => (given.order === 'asc' ? a - b : b - a)));
});

test('a page past the end is empty and still has the total', async () => {
  for (const [list, table] of [LISTS.runs, LISTS.sessions, LISTS.clusters]) {
    const total = await world.value(`SELECT count() FROM ${table}`);
    expect(await list(world.source, { offset: 9000 })).toEqual({ rows: [], total, nextOffset: null });
  }
});

test('text in a filter or an id stays text', async () => {
  const text = "x' OR 1=1 --\\\n\t{a:String}?$&";
  expect((await reading.listRuns(world.source, { agent: text, run_id: text })).total).toBe(0);
  expect((await reading.listTasks(world.source, { search: text })).total).toBe(0);
  expect((await reading.listSpans(world.source, { trace_id: text })).rows).toEqual([]);
  await expect(reading.entityText(world.source, text)).rejects.toThrow('no run, task, session');
});

test('a wrong filter is named, with what is accepted', async () => {
  const list = (given) => expect(reading.listRuns(world.source, given)).rejects;
  await list({ colour: 'red' }).toThrow(/"colour".*accepted: from, to, .*min_repairs/);
  await list({ result: 'bad' }).toThrow(/result: .*"completed"\|"failed"/);
  await list({ from: '2026-02-30' }).toThrow(/from: expected a day/);
  await list({ sort: 'agent; DROP' }).toThrow(reading.BadRequest);
});

test('a time with no zone is UTC', () => {
  expect(parseTime('2026-06-10T08:30')).toBe(Date.UTC(2026, 5, 10, 8, 30));
  expect(parseTime('2026-06-10T08:30:00+02:00')).toBe(Date.UTC(2026, 5, 10, 6, 30));
  expect(Math.round((Date.now() - parseTime('2d')) / 3_600_000)).toBe(48);
});

test('an error group has its stack, a trend that adds up, and examples that hold it', async () => {
  const [listed] = (await reading.listErrorGroups(world.source, { search: 'currency' })).rows;
  const { group, stack, examples } = await reading.getErrorGroup(world.source, listed.fingerprint);
  expect(stack).toMatch(/^RangeError: .*\n +at /);
  expect(group.trend.reduce((sum, day) => sum + day.failures, 0)).toBe(group.failures);
  const trace = await reading.getTrace(world.source, examples[0].trace_id);
  expect(trace.session_ids).toEqual([examples[0].session_id]);
  expect(trace.spans.map((span) => span.error_fingerprint)).toContain(group.fingerprint);
});

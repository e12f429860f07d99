import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { Database } from '../../src/clickhouse/database.ts';
import { runUserSql } from '../../src/clickhouse/user-sql.ts';
import { Lane } from '../../src/sessions/lanes.ts';
import { importDemo, useData } from '../reading/support.ts';
import { dashboards, panelQueries, traceSearch, traceView } from './grafana.ts';

const DAY_MS = 86_400_000;
const NOW = Date.UTC(2026, 5, 12, 15);
const ALL_TIME = { from: NOW - 16 * DAY_MS, to: Date.now() + DAY_MS };

const world = useData(async (it) => {
  await importDemo(it, { now: NOW, days: 14 });
  // What only a running service writes.
  await it.store.db.insert('lane_progress', [{ lane: Lane.direct, swept_until: Date.now() - 1_800_000 }]);
  await it.store.db.insert('set_aside', [{ topic: 'spans', partition: 2, offset: 7, bytes: 9, cause: 'foreign' }]);
});

const asOfNow = (sql) => sql.replaceAll('now()', `toDateTime(${NOW / 1000})`);
const sum = (column) => (rows) => rows.reduce((total, row) => total + row[column], 0);
const first = (column) => (rows) => rows[0][column];
const size = (rows) => rows.length;
const FAILED_RUNS = "FROM agent_runs WHERE result = 'failed'";
const STUCK = "SELECT countIf(reason = 'max_turns') FROM agent_runs";
const FAILED_SPANS = 'SELECT sum(error_count) FROM sessions';
const COST = 'SELECT sum(cost_usd) FROM sessions';
const RATE = "countIf(outcome = 'success') / countIf(outcome != 'unknown')";

/** A figure from each result, and SQL that reaches it another way. */
async function expectFigure(rows, [figure, sql]) {
  const expected = await world.value(asOfNow(sql));
  expect(rows.length).toBeGreaterThan(0);
  expect(figure(rows)).toEqual(typeof expected === 'number' ? expect.closeTo(expected, 6) : expected);
}

const PANELS = {
  'Tasks: Tasks': [first('success_rate'), `SELECT ${RATE} FROM tasks`],
  'Tasks: Outcomes': [sum('struggled'), "SELECT countIf(outcome = 'struggled') FROM tasks"],
  'Tasks: Success rate by kind': [
    (rows) => new Set(rows.map((row) => row.kind)).size,
    'SELECT uniqExact(kind) FROM tasks',
  ],
  'Tasks: By category': [sum('tasks'), 'SELECT sum(task_count) FROM sessions'],
  'Tasks: Why tasks went badly': [sum('tasks'), "SELECT countIf(outcome IN ('struggled', 'abandoned')) FROM tasks"],
  'Tasks: By release': [
    first('success_rate'),
    `SELECT ${RATE} FROM tasks GROUP BY release ORDER BY min(start_time) DESC`,
  ],
  'Tasks: Intents that go badly': [sum('tasks'), 'SELECT sum(task_count) FROM intent_clusters'],
  'Agent runs: Runs': [first('tool_failure_rate'), 'SELECT sum(failed_tool_calls) / sum(tool_calls) FROM agent_runs'],
  'Agent runs: Results': [sum('failed'), `SELECT count() ${FAILED_RUNS}`],
  'Agent runs: Why runs failed': [sum('runs'), `SELECT count() ${FAILED_RUNS}`],
  'Agent runs: By agent': [first('at_step_limit'), `${STUCK} WHERE agent = 'reconciler'`],
  'Agent runs: Findings': [sum('runs'), 'SELECT uniqExact(run_id, kind, subject) FROM run_findings'],
  'Agent runs: Latest failed runs': [first('run_id'), `SELECT argMax(run_id, start_time) ${FAILED_RUNS}`],
  'Errors: Errors': [first('error_rate'), `SELECT (${FAILED_SPANS}) / count() FROM spans`],
  'Errors: Failed spans by cause': [sum('failed_spans'), FAILED_SPANS],
  'Errors: Error rate': [
    first('error_rate'),
    "SELECT avg(error_cause NOT IN ('', 'http_4xx', 'cancelled')) FROM spans GROUP BY toDate(start_time) AS day ORDER BY day",
  ],
  'Errors: Error groups': [sum('total_failures'), 'SELECT sum(failures) FROM error_groups'],
  'Errors: New this week': [
    (rows) => rows.find((row) => row.error_type === 'RangeError')?.error_type,
    "SELECT 'RangeError'",
  ],
  'Errors: Rising and falling': [first('trend'), "SELECT 'rising'"],
  'Errors: Operations that fail most': [
    sum('failures'),
    'SELECT sum(failures) FROM operation_errors WHERE day > (SELECT max(toDate(start_time)) FROM spans) - 7',
  ],
  'Cost: Cost': [first('cost'), COST],
  'Cost: By model': [sum('cost'), COST],
  'Cost: By agent': [sum('cost'), COST],
  'Cost: By task outcome': [sum('cost'), 'SELECT sum(cost_usd) FROM tasks'],
  'Cost: Spent on failed runs': [sum('cost'), `SELECT sum(cost_usd) ${FAILED_RUNS}`],
  'Cost: Models': [sum('tokens_in'), 'SELECT sum(input_tokens) FROM sessions'],
  'Pipeline: Now': [(rows) => Object.values(rows[0]), 'SELECT [0, 0, 1]'],
  'Pipeline: Spans stored': [sum('stored'), 'SELECT count() FROM spans'],
  'Pipeline: Wait before storing': [
    (rows) => Math.max(...rows.map((row) => row.longest)),
    'SELECT max(written - at) FROM arrivals',
  ],
  'Pipeline: Closing': [([row]) => `${row.source} ${row.closed_up_to >= 1_800_000}`, "SELECT 'direct true'"],
  'Pipeline: Derived tables': [size, 'SELECT uniqExact(name) FROM refresh_progress'],
  'Pipeline: Records set aside': [first('offset'), 'SELECT 7'],
};

describe('Grafana, with the login that `credentials` prints', () => {
  let grafana: Database;
  beforeAll(async () => {
    const lines = (await world.app.run('credentials')).trim().split('\n');
    const login = Object.fromEntries(lines.map((line) => line.replace('CLICKHOUSE_', '').split('=')));
    const provisioning = readFileSync(
      new URL('../../deploy/grafana/provisioning/datasources/spanfold.yaml', import.meta.url),
      'utf8',
    );
    for (const [, name] of provisioning.matchAll(/\$CLICKHOUSE_(\w+)/g)) expect(login).toHaveProperty(name);
    const driverTimeout = Number(parse(provisioning).datasources[0].jsonData.queryTimeout) + 5;
    grafana = new Database({
      url: `http://${login.HOST}:${login.HTTP_PORT}`,
      username: login.USER,
      password: login.PASSWORD,
      settings: { max_execution_time: driverTimeout, output_format_json_quote_64bit_integers: 0 },
    });
    return () => grafana.close();
  });

  test.each(panelQueries(ALL_TIME))('$name', async ({ name, panel, sql }) => {
    const rows = await grafana.rows(sql);
    await expectFigure(rows, PANELS[name]);
    const styled = panel.fieldConfig.overrides.map((override) => override.matcher.options);
    expect(Object.keys(rows[0])).toEqual(
      expect.arrayContaining(panel.type === 'timeseries' ? ['time', ...styled] : styled),
    );
  });

  test('the period and the variables narrow a panel', async () => {
    const [, variable] = dashboards.find(({ title }) => title === 'Tasks').templating.list;
    const { id } = (await grafana.rows(variable.query)).find(({ label }) => label === 'production');
    const [from, to] = [3.5, 1.5].map((days) => Math.round((NOW - days * DAY_MS) / 1000));
    const view = { from: from * 1000, to: to * 1000, environment: id };
    const { sql } = panelQueries(view).find(({ name }) => name === 'Tasks: Tasks');
    const plain = `SELECT count() FROM tasks WHERE environment = 'production' AND toUInt32(start_time) BETWEEN ${from} AND ${to}`;
    await expectFigure(await grafana.rows(sql), [first('tasks'), plain]);
  });

  test("the plugin's trace search and trace view", async () => {
    const latestRoot = "SELECT argMax(trace_id, start_time) FROM spans WHERE parent_span_id = ''";
    await expectFigure(await grafana.rows(traceSearch(ALL_TIME)), [first('traceID'), latestRoot]);
    const [failed] = await world.rows("SELECT trace_id, span_id FROM spans WHERE error_type = 'RangeError' LIMIT 1");
    const spans = await grafana.rows(traceView(failed.trace_id));
    await expectFigure(spans, [size, `SELECT count() FROM spans WHERE trace_id = '${failed.trace_id}'`]);
    const shown = spans.find((span) => span.spanID === failed.span_id);
    expect(shown).toMatchObject({ statusCode: 2, logs: [{ name: 'exception' }] });
    expect(shown.serviceTags).toContainEqual({ key: 'service.name', value: 'books-web' });
  });

  test('the login cannot write', () =>
    expect(grafana.command('TRUNCATE TABLE set_aside')).rejects.toThrow(/privileges|readonly/));
});

const RECIPES = {
  'Which agent most often stops at its step limit': [first('agent'), "SELECT 'reconciler'"],
  'What the failed runs have in common': [(rows) => rows.find((row) => row.finding === 'retrieval_empty').runs, STUCK],
  'Success rate by kind of work': [sum('tasks'), "SELECT countIf(kind = 'conversation') FROM tasks"],
  'What users try and fail to do': [
    first('went_badly'),
    "SELECT countIf(outcome IN ('struggled', 'abandoned')) AS n FROM tasks WHERE cluster_id != '' GROUP BY cluster_id ORDER BY n DESC",
  ],
  'Did a release make things worse': [
    (rows) => rows.at(-1).share_with_errors > rows[0].share_with_errors,
    'SELECT true',
  ],
  'Who was frustrated this week': [
    first('task_id'),
    "SELECT argMaxIf(task_id, start_time, has(signals, 'frustration')) FROM tasks",
  ],
  'Cost by day and model': [sum('cost'), COST],
  'What a successful task costs': [
    first('cost_per_success'),
    "SELECT sum(cost_usd) / countIf(outcome = 'success' AND cost_usd >= 0) FROM tasks WHERE kind = 'conversation'",
  ],
  'Error rate by operation': [
    first('failures'),
    'SELECT sum(failures) AS n FROM operation_errors GROUP BY operation ORDER BY n DESC',
  ],
  'Errors that are new this week': PANELS['Errors: New this week'],
  'The slowest tools': [first('tool'), "SELECT 'list_bank_lines'"],
  'Every span of a session': [size, 'SELECT max(span_count) FROM sessions'],
  'Faster queries on a large store': [sum('stuck'), `${STUCK} WHERE start_time >= now() - INTERVAL 7 DAY`],
};

const page = readFileSync(new URL('../../docs/sql-recipes.md', import.meta.url), 'utf8');
const recipes = [...page.matchAll(/^## (.+)$[\s\S]*?```sql\n([^`]*)```/gm)].map(([, title, sql]) => [title, sql]);

test('every recipe has a check', () => {
  expect(recipes.map(([title]) => title)).toEqual(Object.keys(RECIPES));
  expect(page.match(/```sql/g)).toHaveLength(recipes.length);
});

test.each(recipes)('recipe: %s', async (title, sql) => {
  const lines = (await text(await runUserSql(world.store, asOfNow(sql), 'JSONEachRow'))).trim().split('\n');
  await expectFigure(
    lines.map((line) => JSON.parse(line)),
    RECIPES[title],
  );
});

/**
 * Times the reading queries and every dashboard panel on a large store.
 * Usage: spanfold demo --data-dir DIR && tsx benchmarks/micro/reading.ts DIR
 * The first run copies the demo's rows inside ClickHouse, under new ids, up to 10 million spans.
 */
import { openStore } from '../../src/clickhouse/store.ts';
import { loadSettings } from '../../src/config/load.ts';
import * as reading from '../../src/reading/index.ts';
import { panelQueries, traceSearch, traceView } from '../../test/dashboards/grafana.ts';

const SIZES = { spans: 10_000_000, sessions: 300_000, runs: 2_000_000 };
const REPEATS = 5;

const settings = loadSettings({ dataDir: process.argv[2] });
const store = await openStore(settings);
const { db } = store;
const one = async <Row>(query: string) => (await db.rows<Row>(query))[0] as Row;
const count = async (table: string) => (await one<{ n: number }>(`SELECT count() AS n FROM ${table}`)).n;

const newId = (column: string, salt = 'copy') => `lower(hex(sipHash128(${column}, ${salt})))`;
const NEW_CLAIM = 'bitShiftRight(cityHash64(claim, copy), 11) AS claim';

async function enlarge(): Promise<void> {
  const [spans, sessions, runs] = [await count('spans'), await count('sessions'), await count('agent_runs')];
  const copies = Math.ceil(SIZES.sessions / sessions);
  const runCopies = Math.ceil(SIZES.runs / runs / copies);
  const columns = await db.rows<{ name: string }>('DESCRIBE stretches');
  const repeated = columns
    .filter(({ name }) => name.startsWith('runs.'))
    .map(({ name }) => {
      const item = { 'runs.run_id': newId('item', 'copy, turn'), 'runs.task_id': newId('item') }[name] ?? 'item';
      return `arrayFlatten(arrayMap(turn -> arrayMap(item -> ${item}, "${name}"), range(${runCopies}))) AS "${name}"`;
    });
  await db.command(`INSERT INTO stretches SELECT * EXCEPT copy REPLACE (
      ${NEW_CLAIM}, ${newId('session_id')} AS session_id, arrayMap(id -> ${newId('id')}, trace_ids) AS trace_ids,
      arrayMap(id -> ${newId('id')}, "tasks.task_id") AS "tasks.task_id", ${repeated.join(', ')})
    FROM (SELECT *, arrayJoin(range(${copies})) AS copy FROM stretches FINAL SETTINGS max_block_size = 100)`);
  for (const { day } of await db.rows<{ day: number }>('SELECT DISTINCT intDiv(bucket, 96) AS day FROM span_rows')) {
    await db.command(`INSERT INTO span_rows SELECT * EXCEPT copy REPLACE (${NEW_CLAIM}, ${newId('trace_id')} AS trace_id)
      FROM (SELECT *, arrayJoin(range(${Math.ceil(SIZES.spans / spans)})) AS copy FROM span_rows WHERE intDiv(bucket, 96) = ${day})
      SETTINGS max_block_size = 100, max_threads = 1`);
  }
}

const cpuMs = async () =>
  (
    await one<{ ms: number }>(
      "SELECT sum(value) / 1000 AS ms FROM system.events WHERE event IN ('UserTimeMicroseconds', 'SystemTimeMicroseconds')",
    )
  ).ms;

async function time(name: string, work: () => Promise<unknown>): Promise<void> {
  if (!name.includes(process.argv[3] ?? '')) return;
  const samples: [wall: number, cpu: number][] = [];
  while (samples.length < REPEATS) {
    const [cpu, start] = [await cpuMs(), performance.now()];
    await work();
    samples.push([performance.now() - start, (await cpuMs()) - cpu]);
  }
  const median = (at: 0 | 1) => samples.map((sample) => sample[at]).sort((a, b) => a - b)[REPEATS >> 1] as number;
  console.log(
    `${median(0).toFixed(0).padStart(6)} ms ${median(1).toFixed(0).padStart(6)} ms of ClickHouse CPU  ${name}`,
  );
}

if ((await count('span_rows')) < SIZES.spans) await enlarge();
console.log(
  `${await count('span_rows')} spans, ${await count('sessions')} sessions, ${await count('agent_runs')} runs`,
);

const source = await reading.openSource(store, settings);
// Only the demo's own runs have findings, and only their spans name their sessions.
const { run_id } = await one<{ run_id: string }>('SELECT run_id FROM run_findings ORDER BY run_id LIMIT 1');
const { run } = (await reading.getRun(source, run_id)) as reading.RunDetail;
const [group] = (await reading.listErrorGroups(source)).rows;
const week = { from: Date.now() - 7 * 86_400_000, to: Date.now() };

await time('open a run', () => reading.getRun(source, run_id));
await time('open a task', () => reading.getTask(source, run.task_id));
await time('open a session', () => reading.getSession(source, run.session_id));
await time('open a trace', () => reading.getTrace(source, run.trace_id));
await time('open an error group', () => reading.getErrorGroup(source, group?.fingerprint ?? ''));
for (const period of [{ from: '7d' }, {}]) {
  const { listRuns, listTasks, listSessions, listSpans, listErrorGroups, listClusters } = reading;
  for (const list of [listRuns, listTasks, listSessions, listSpans, listErrorGroups, listClusters])
    await time(`${list.name} ${JSON.stringify(period)}`, () => list(source, period));
}
await time('listSpans by cause', () => reading.listSpans(source, { cause: 'ai_rate_limit' }));
await time('listSpans by group', () => reading.listSpans(source, { fingerprint: group?.fingerprint }));
await time('listSpans by session', () => reading.listSpans(source, { session_id: run.session_id }));
await time("Grafana's trace view", () => source.db.rows(traceView(run.trace_id)));
await time("Grafana's trace search, 6 hours", () =>
  source.db.rows(traceSearch({ ...week, from: week.to - 6 * 3_600_000 })),
);
for (const { name, sql } of panelQueries(week)) await time(`panel ${name}, 7 days`, () => source.db.rows(sql));
await store.close();

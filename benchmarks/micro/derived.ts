/**
 * Times each query of a refresh of the daily tables and findings, on a day that already holds many sessions.
 * Usage: tsx benchmarks/micro/derived.ts [sessions in the day] [sessions in a refresh] [traces of no session]
 * A session stands for 33 spans: 8 operations, 2 runs, a user who has 3 sessions a day, and in 1 of 10 a failure.
 */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Database } from '../../src/clickhouse/database.ts';
import { openStore } from '../../src/clickhouse/store.ts';
import { settingsSchema } from '../../src/config/settings.ts';
import { dailyTables } from '../../src/derived/daily.ts';
import type { DerivedTable } from '../../src/derived/derived-table.ts';
import { runFindings } from '../../src/derived/findings.ts';
import { DAY_MS } from '../../src/sessions/claim.ts';
import { Lane } from '../../src/sessions/lanes.ts';

const [inDay = 150_000, inRefresh = 420, traces = 50_000] = process.argv.slice(2).map(Number);
const DAY = Math.floor(Date.now() / DAY_MS);
const STEPS = Array.from({ length: 8 }, (_, n) => [`S${n}`, n % 2 ? 'tool' : 'model', `step ${n}`, 200 + n]);

const dataDir = mkdtempSync(join(tmpdir(), 'spanfold-derived-'));
const settings = settingsSchema.parse({ dataDir });
const store = await openStore(settings);
const { db } = store;

const nested = (name: string, count: string, fields: Record<string, string>) =>
  Object.entries(fields).map(([field, value]) => [`${name}.${field}`, `arrayMap(i -> ${value}, range(${count}))`]);

function addSessions(first: number, count: number): Promise<void> {
  const user_id = `toString(cityHash64(number) % ${Math.ceil(inDay / 3)})`;
  const origin = { day: `${DAY}`, service: "'shop'" };
  const columns = [
    ['bucket', `${DAY * 96} + intDiv(number * 48, ${inDay}) % 96`],
    ['claim', 'cityHash64(number)'],
    ['session_id', 'toString(number)'],
    ['version', '1'],
    ['expires', 'now() + 3600'],
    ...nested('operations', '8', {
      ...origin,
      user_id,
      operation: "concat('operation ', cityHash64(number, i) % 5 + i * 5)",
      cause: "if(number % 10 = 0 AND i = 0, 'exception', '')",
      calls: '4',
    }),
    ...nested('failures', 'number % 10 = 0', {
      ...origin,
      user_id,
      fingerprint: "concat('v1-', cityHash64(number) % 50)",
      cause: "'exception'",
      failures: '1',
      first_seen: 'number',
      sample_trace_id: 'hex(sipHash128(number))',
    }),
    ...nested('models', '1', { ...origin, model: "'gpt'", calls: '8', cost_usd: '0.01' }),
    ...nested('runs', '2', {
      run_id: 'hex(sipHash128(number, i))',
      agent: 'toString(number % 5)',
      result: "'completed'",
      start_time: 'number',
      shape: `'${JSON.stringify(STEPS)}'`,
    }),
  ];
  return db.command(`INSERT INTO stretches (${columns.map(([name]) => name)})
    SELECT ${columns.map(([, value]) => value)} FROM numbers(${first}, ${count})`);
}

const addTraces = () =>
  db.command(`INSERT INTO span_rows (bucket, claim, trace_id, span_id, name, service, digest, lane, at, expires)
    SELECT ${DAY * 96}, cityHash64(intDiv(number, 5) AS trace), lower(hex(sipHash128(trace))), reinterpretAsFixedString(cityHash64(number, 1)),
      concat('GET /', trace % 20, '/', number % 5), 'shop', '[{"role":"other","http":200}]', ${Lane.imported}, ${Date.now()}, now() + 3600
    FROM numbers(${traces * 5})`);

const meter = new Database(store.connection);
async function serverMs(): Promise<number> {
  const [row] = await meter.rows<{ ms: number }>(
    "SELECT sum(value) / 1000 AS ms FROM system.events WHERE event IN ('UserTimeMicroseconds', 'SystemTimeMicroseconds')",
  );
  return row?.ms ?? 0;
}

/** A query's CPU is all that the server has used until the next begins, less that of asking. */
async function time(name: string, table: DerivedTable, since: number): Promise<void> {
  const version = await db.now();
  const asking = -(await serverMs()) + (await serverMs());
  const marks: [query: string, ms: number][] = [];
  const timed = new Database(store.connection);
  for (const method of ['rows', 'command', 'stream', 'insertEncoded'] as const) {
    const run = (timed[method] as (query: string, ...rest: unknown[]) => Promise<unknown>).bind(timed);
    Object.assign(timed, {
      async [method](query: string, ...rest: unknown[]) {
        marks.push([query.trim().replace(/\s+/g, ' ').slice(0, 70), await serverMs()]);
        return run(query, ...rest);
      },
    });
  }
  const start = process.cpuUsage();
  await table.refresh(timed, { since, version }, settings);
  const { user, system } = process.cpuUsage(start);
  const end = await serverMs();
  const costs = marks.map(([query, ms], at) => [query, (marks[at + 1]?.[1] ?? end) - ms - asking] as const);
  const total = costs.reduce((sum, [, ms]) => sum + ms, 0);
  console.log(`${name}: ${total.toFixed(0)} ms in ClickHouse, ${((user + system) / 1000).toFixed(0)} ms here`);
  for (const [query, ms] of costs) console.log(`${ms.toFixed(0).padStart(8)} ms  ${query}`);
  await timed.close();
}

try {
  await db.command('SYSTEM STOP MERGES');
  await addSessions(0, inDay);
  await time('the whole day', dailyTables, 0);
  let added = inDay;
  for (const count of [inRefresh, inRefresh, inRefresh * 20]) {
    const since = await db.now();
    await addSessions(added, count);
    added += count;
    for (const table of [dailyTables, runFindings]) await time(`${table.name}, ${count} sessions`, table, since);
  }
  const since = await db.now();
  await addTraces();
  await time(`${traces * 5} spans of no session`, dailyTables, since);
} finally {
  await meter.close();
  await store.close();
  rmSync(dataDir, { recursive: true, force: true });
}

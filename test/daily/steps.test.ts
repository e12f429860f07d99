import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dailyTables } from '../../src/derived/daily.ts';
import { updateDays } from '../../src/derived/daily-totals.ts';
import { writeStretches } from '../../src/sessions/stretch-rows.ts';
import { useStore } from './store.ts';

const world = useStore();
const DAY = 20_000;
const ORIGIN = { service: 'a/"b"', environment: '' };

const call = fc.record({
  day: fc.constantFrom(DAY, DAY + 1),
  operation: fc.constantFrom('draw', 'save', 'load'),
  cause: fc.constantFrom('', '', '', 'exception', 'http_5xx'),
  user_id: fc.constantFrom('', 'ana', 'ben', 'cy', 'di'),
  calls: fc.integer({ min: 1, max: 9 }),
});
const session = fc.record({ id: fc.nat(14), calls: fc.array(call, { maxLength: 3 }) });

function rowsOf({ id, calls }) {
  const row = {
    bucket: DAY * 96,
    session_id: `s${id}`,
    expires: Math.floor(Date.now() / 1000) + 3600,
    operations: calls.map((one) => ({ ...one, surface: '', ...ORIGIN })),
    failures: calls
      .filter(({ cause }) => cause)
      .map(({ day, operation, cause, user_id, calls }) => ({
        day,
        cause,
        user_id,
        fingerprint: operation,
        message: `m${id}`,
        sample_trace_id: `t${id}`,
        method: '',
        error_type: '',
        failures: calls,
        first_seen: calls,
        last_seen: calls + id,
        ...ORIGIN,
      })),
    models: calls.map(({ day, operation, calls }) => ({
      day,
      model: operation,
      calls,
      input_tokens: id,
      agent: '',
      output_tokens: 0,
      cost_usd: calls > 8 ? null : calls / 10,
      ...ORIGIN,
    })),
  };
  return [row, { bucket: (DAY + 1) * 96, session_id: row.session_id, expires: row.expires }];
}

async function write(sessions, version) {
  const since = await world.db.now();
  await writeStretches(world.db, sessions.flatMap(rowsOf), version);
  await dailyTables.refresh(world.db, { since, version: await world.db.now() }, world.settings);
}

const tables = () =>
  Promise.all(
    [
      'SELECT * FROM error_groups',
      'SELECT * FROM operation_errors',
      'SELECT * FROM model_usage',
      `SELECT day, o.operation, o.total_calls, o.total_users, arraySort(o.affected) FROM daily_totals FINAL ARRAY JOIN operations AS o`,
    ].map((query) => world.select(`${query} ORDER BY ALL`)),
  );

test('totals built step by step, through replays, retractions and stale rows, are those of the last rows alone', async () => {
  const batch = fc.uniqueArray(session, { selector: ({ id }) => id, minLength: 3, maxLength: 5 });
  const batches = fc.sample(batch, { seed: 4, numRuns: 5 });
  for (const [step, sessions] of batches.entries()) await write(sessions, 10 + step);
  await write(batches[0], 1);
  const last = new Map(batches.flat().map((one) => [one.id, one]));
  const withoutSuccesses = [...last.values()].map(({ id, calls }, at) => ({
    id,
    calls: calls.filter(({ cause }) => cause || at % 2),
  }));
  await write(withoutSuccesses, 20);
  const stepped = await tables();
  for (const table of stepped) expect(table.length).toBeGreaterThan(1);

  for (const table of ['stretches', 'daily_parts', 'daily_totals', 'daily_listed'])
    await world.db.command(`TRUNCATE TABLE ${table}`);
  await write(withoutSuccesses, 1);
  expect(stepped).toEqual(await tables());
}, 120_000);

test('a copy that lands behind the totals, as that of a slow refresh, is still counted', async () => {
  const calls = [{ day: DAY, operation: 'draw', cause: 'exception', user_id: '', calls: 2 }];
  await write([{ id: 1, calls }], 1);
  await world.db.command('INSERT INTO daily_parts SELECT * REPLACE (slot + 1 AS slot) FROM daily_parts');
  await updateDays(world.db, [DAY], world.settings);
  expect(await world.select('SELECT failures, total_calls FROM operation_errors')).toEqual([[4, 4]]);
});

import type { Database } from '../clickhouse/database.ts';
import { BUCKETS_PER_DAY, stretchDays } from './daily-days.ts';
import { countSessionless } from './daily-sessionless.ts';
import { updateDays } from './daily-totals.ts';
import type { DerivedTable } from './derived-table.ts';

const columnsOf = (nested: string, names: string) => names.replace(/\w+/g, `${nested}.$&`);
const FAILURES = columnsOf(
  'failures',
  'day, fingerprint, method, error_type, message, cause, failures, first_seen, last_seen, sample_trace_id, service, environment',
);
const MODELS = columnsOf(
  'models',
  'day, model, agent, calls, input_tokens, output_tokens, cost_usd, service, environment',
);

/** A session with no user counts as one. */
const usersOf = (nested: string) => `arrayMap(id -> cityHash64(id, if(id = '', session_id, '')), ${nested}.user_id)`;
const failed = (column: string) => `arrayFilter((item, cause) -> cause != '', ${column}, operations.cause)`;
const FAULTS = ['places', 'operations.cause', 'callers', 'operations.calls'].map(failed).join(', ');

/** The copies outlive the stretches, so a day can be corrected after a late span, whatever has expired. */
function copyChanged(db: Database, since: number): Promise<void> {
  return db.command(
    `INSERT INTO daily_parts (
      bucket, slot, version, users, failure_hash, ${FAILURES}, failures.user, ${MODELS},
      ${columnsOf('operations', 'place, user, calls, traces')}, ${columnsOf('faults', 'place, cause, user, calls')})
    WITH
      ${usersOf('operations')} AS callers, ${usersOf('failures')} AS victims,
      arrayMap(place -> toJSONString(place), arrayZip(${columnsOf('operations', 'day, operation, surface, service, environment')})) AS places
    SELECT
      bucket, cityHash64(bucket, session_id) AS slot, version, arrayDistinct(callers) AS users,
      if(empty(victims) AND empty(${failed('callers')}), 0, cityHash64(${FAILURES}, victims, ${FAULTS})), ${FAILURES}, victims, ${MODELS},
      places, arrayEnumerateDense(callers), operations.calls, arrayMap(day -> 0, operations.day), ${FAULTS}
    FROM stretches
    WHERE written > {since:UInt64} AND (slot, version) NOT IN (SELECT slot, version FROM daily_parts WHERE copied > {since:UInt64})`,
    { since },
  );
}

/** A session's rows are written for every bucket that it touches or used to, so their buckets cover what was retracted. */
async function changedDays(db: Database, since: number): Promise<number[]> {
  const rows = await db.rows<{ day: number }>(
    `SELECT DISTINCT arrayJoin(arrayDistinct(arrayPushBack(operations.day, intDiv(bucket, ${BUCKETS_PER_DAY})))) AS day
    FROM stretches WHERE written > {since:UInt64}`,
    { since },
  );
  return rows.map((row) => row.day);
}

/** `error_groups`, `operation_errors` and `model_usage`. */
export const dailyTables: DerivedTable = {
  name: 'daily',
  async refresh(db, { since, version }, settings) {
    // The days are read first: a row that lands in between is taken in again by the next refresh.
    const ofSessions = await changedDays(db, since);
    if (ofSessions.length > 0) await copyChanged(db, since);
    const refresh = { since, version, stretchDays: stretchDays(settings), idleMs: settings.session.idle };
    const ofOthers = await countSessionless(db, refresh);
    await updateDays(
      db,
      [...new Set(ofSessions.concat(ofOthers))].sort((a, b) => a - b),
      settings,
    );
  },
};

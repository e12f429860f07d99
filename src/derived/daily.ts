import type { Database } from '../clickhouse/database.ts';
import { DAY_MS } from '../sessions/claim.ts';
import { countSessionless } from './daily-sessionless.ts';
import { BUCKETS_PER_DAY, listGroups, totalDays } from './daily-totals.ts';
import type { DerivedTable } from './derived-table.ts';

/** So many days are added up in one query, which bounds its memory after a long import. */
const DAYS_AT_ONCE = 16;

const COPIED = {
  failures: 'day fingerprint method error_type message cause failures first_seen last_seen sample_trace_id',
  operations: 'day operation surface cause calls',
  models: 'day model agent calls input_tokens output_tokens cost_usd',
};
const COLUMNS = Object.entries(COPIED)
  .flatMap(([nested, names]) => `${names} service environment`.split(' ').map((name) => `${nested}.${name}`))
  .join(', ');

/** A session with no user counts as one. */
const usersOf = (nested: string) => `arrayMap(id -> cityHash64(id, if(id = '', session_id, '')), ${nested}.user_id)`;

/** The copies outlive the stretches, so a day can be added up again after a late span, whatever has expired. */
function copyChanged(db: Database, since: number): Promise<void> {
  return db.command(
    `INSERT INTO daily_parts (bucket, session, version, ${COLUMNS}, failures.user, operations.user, operations.traces)
    SELECT
      bucket, greatest(cityHash64(session_id), 1), version, ${COLUMNS}, ${usersOf('failures')}, ${usersOf('operations')},
      arrayMap(day -> 0, operations.day)
    FROM stretches WHERE written > {since:UInt64}`,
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

/** `error_groups`, `operation_errors` and `model_usage`. Only the days that changed are added up again. */
export const dailyTables: DerivedTable = {
  name: 'daily',
  async refresh(db, { since, version }, settings) {
    // The days are read first: a row that lands in between is taken in again by the next refresh.
    const ofSessions = await changedDays(db, since);
    await copyChanged(db, since);
    const stretchDays = Math.ceil(settings.stretches.maxDuration / DAY_MS);
    const ofOthers = await countSessionless(db, { since, version, stretchDays, idleMs: settings.session.idle });
    const days = [...new Set(ofSessions.concat(ofOthers))].sort((a, b) => a - b);
    for (let first = 0; first < days.length; first += DAYS_AT_ONCE) {
      const some = days.slice(first, first + DAYS_AT_ONCE);
      await totalDays(db, some, stretchDays, version);
    }
    await listGroups(db, days, settings.errors, version);
  },
};

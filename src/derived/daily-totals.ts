import type { ErrorSettings } from '../analysis/errors/settings.ts';
import type { Database } from '../clickhouse/database.ts';
import { groupBy } from '../collections/group-by.ts';
import type { Settings } from '../config/settings.ts';
import { around, BUCKETS_PER_DAY, stretchDays } from './daily-days.ts';
import { addUpQuery, FROM_NOTHING, replacedSlots } from './daily-sums.ts';

/** So many days are added up in one query, which bounds its memory after a long import. */
const DAYS_AT_ONCE = 16;
/** With so many slots replaced, as by `reprocess`, a day is added up from nothing. */
const MOST_REPLACED = 200_000;
const MOST_ROUNDS = 20;

interface Ledger {
  now: number;
  /** The rows of `daily_parts`, counted by the day on which their stretches start and by when they were copied. */
  batches: [startDay: number, copied: number, rows: number][];
  totals: [day: number, version: number, parts: number][];
}

const LEDGER = `
  SELECT
    toUnixTimestamp64Micro(now64(6)) AS now,
    (SELECT groupArray([day, copied, rows]) FROM (
      SELECT intDiv(bucket, ${BUCKETS_PER_DAY}) AS day, copied, count() AS rows FROM daily_parts
      WHERE day IN {startDays:Array(UInt32)} GROUP BY day, copied)) AS batches,
    (SELECT groupArray([toUInt32(day), version, parts]) FROM daily_totals FINAL WHERE toUInt32(day) IN {days:Array(UInt32)}) AS totals`;

interface LaggingDay {
  day: number;
  /** The version of its totals, or 0 if it has none that can be built on. */
  base: number;
  /** How many rows of the log its next totals take in. */
  parts: number;
}

/**
 * Totals can be built on if the log has as many rows up to their version as they saw. It has more after a slow insert
 * by another refresh, and fewer after an erasure.
 */
function laggingDays({ now, batches, totals }: Ledger, days: readonly number[], reach: number): LaggingDay[] {
  const byStart = groupBy(batches, ([startDay]) => startDay);
  return days.flatMap((day) => {
    const [, version = 0, seen = 0] = totals.find(([totalled]) => totalled === day) ?? [];
    const inReach = around([day], reach, 0).flatMap((startDay) => byStart.get(startDay) ?? []);
    const rowsUntil = (time: number) => inReach.reduce((sum, [, copied, rows]) => sum + (copied <= time ? rows : 0), 0);
    const isSound = rowsUntil(version) === seen;
    return isSound && rowsUntil(Infinity) === seen ? [] : [{ day, base: isSound ? version : 0, parts: rowsUntil(now) }];
  });
}

async function addUp(db: Database, lagging: LaggingDay[], base: number, version: number, reach: number): Promise<void> {
  const days = lagging.map(({ day }) => day);
  const parameters = { days, startDays: around(days, reach, 0), parts: lagging.map(({ parts }) => parts), version };
  const slots =
    base > 0
      ? await db.rows<{ id: string; retractsFailure: number }>(replacedSlots(base, MOST_REPLACED), parameters)
      : [];
  const step = slots.length < MOST_REPLACED ? { base, replaced: slots.map(({ id }) => id) } : FROM_NOTHING;
  // A first time or a set of users cannot be taken out of a total again.
  const ofFailures = slots.some((slot) => slot.retractsFailure) ? FROM_NOTHING : step;
  await db.command(addUpQuery(step, ofFailures), parameters);
}

/** Brings these days level with `daily_parts`, and looks again until they are, since another refresh may be at work. */
export async function updateDays(db: Database, days: readonly number[], settings: Settings): Promise<void> {
  if (days.length === 0) return;
  const reach = stretchDays(settings);
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const ledger = (await db.rows<Ledger>(LEDGER, { days, startDays: around(days, reach, 0) }))[0] as Ledger;
    const lagging = laggingDays(ledger, days, reach);
    if (lagging.length === 0) return listGroups(db, days, settings.errors, ledger.now);
    for (const [base, alike] of groupBy(lagging, (day) => day.base)) {
      for (let first = 0; first < alike.length; first += DAYS_AT_ONCE) {
        await addUp(db, alike.slice(first, first + DAYS_AT_ONCE), base, ledger.now, reach);
      }
    }
  }
  throw new Error('the daily totals do not settle: has the clock of ClickHouse gone back?');
}

/** Lists the groups that enough users hit in the window ending on each day. A changed day bears on the days after it. */
function listGroups(db: Database, changed: readonly number[], settings: ErrorSettings, version: number): Promise<void> {
  const reach = settings.groupWindowDays - 1;
  const days = around(changed, 0, reach);
  return db.command(
    `INSERT INTO daily_listed (day, version, groups)
    SELECT day, {version:UInt64}, groupArrayArray(arrayMap(g -> (
      g.fingerprint, g.service, g.environment, g.method, g.error_type, g.message, g.causes, g.failures,
      g.first_seen, g.last_seen, g.sample_trace_id, length(g.users)
    ), arrayFilter(g -> (toUInt32(day), g.fingerprint) IN (
      SELECT last_day, fingerprint FROM (
        SELECT toUInt32(day) AS hit_day, hit.fingerprint AS fingerprint, arraySlice(hit.users, 1, {minUsers:UInt32}) AS users
        FROM daily_totals FINAL ARRAY JOIN groups AS hit WHERE toUInt32(day) IN {windowDays:Array(UInt32)}
      ) ARRAY JOIN range(hit_day, hit_day + {reach:UInt32} + 1) AS last_day
      GROUP BY last_day, fingerprint HAVING uniqExactArray(users) >= {minUsers:UInt32}
    ), groups)))
    FROM daily_totals FINAL WHERE toUInt32(day) IN {days:Array(UInt32)} GROUP BY day`,
    { days, windowDays: around(changed, reach, reach), reach, minUsers: settings.groupMinUsers, version },
  );
}

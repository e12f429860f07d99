import type { ErrorSettings } from '../analysis/errors/settings.ts';
import type { Database } from '../clickhouse/database.ts';
import { BUCKET_MS, DAY_MS } from '../sessions/claim.ts';

export const BUCKETS_PER_DAY = DAY_MS / BUCKET_MS;

export const dayOfBucket = (bucket: number) => Math.floor(bucket / BUCKETS_PER_DAY);

/** The days, or buckets, from `before` before each of these to `after` after it. */
export function around(days: readonly number[], before: number, after: number): number[] {
  const near = days.flatMap((day) => Array.from({ length: before + after + 1 }, (_, step) => day - before + step));
  return [...new Set(near)].filter((day) => day >= 0);
}

const asDate = (day: string) => `toDate(0) + ${day}`;

const partsOf = (nested: string) => `
  daily_parts FINAL ARRAY JOIN ${nested} AS p
  WHERE intDiv(bucket, ${BUCKETS_PER_DAY}) IN {startDays:Array(UInt32)} AND p.day IN {days:Array(UInt32)}`;

/** The tuples' fields are in the order of the columns of `daily_totals`. */
const GROUPS = `
  SELECT day, groupArray(totals) AS totals FROM (
    SELECT p.day AS day, (
      p.fingerprint, p.service, p.environment, min(p.method), min(p.error_type), argMin(p.message, (p.first_seen, p.message)),
      arraySort(groupUniqArray(p.cause)), sum(p.failures), groupUniqArray(p.user), min(p.first_seen), max(p.last_seen),
      argMax(p.sample_trace_id, (p.first_seen, p.sample_trace_id))
    ) AS totals
    FROM ${partsOf('failures')} GROUP BY p.day, p.fingerprint, p.service, p.environment
  ) GROUP BY day`;

const OPERATIONS = `
  SELECT day, groupArray(totals) AS totals FROM (
    WITH sumMapIf([toString(p.cause)], [toUInt64(p.calls)], p.cause != '') AS failed, groupUniqArrayIf((p.cause, p.user), p.cause != '') AS hits
    SELECT p.day AS day, (
      p.operation, p.surface, p.service, p.environment, sum(p.calls), uniqExactIf(p.user, p.traces = 0) + sum(p.traces),
      arrayMap((name, failures) -> (name, failures, countEqual(hits.1, name)), failed.1, failed.2), arrayDistinct(hits.2)
    ) AS totals
    FROM ${partsOf('operations')} GROUP BY p.day, p.operation, p.surface, p.service, p.environment
  ) GROUP BY day`;

const MODELS = `
  SELECT day, groupArray(totals) AS totals FROM (
    SELECT p.day AS day, (
      p.model, p.agent, p.service, p.environment, sum(p.calls), sum(p.input_tokens), sum(p.output_tokens),
      if(countIf(p.cost_usd IS NULL) > 0, NULL, sum(p.cost_usd))
    ) AS totals
    FROM ${partsOf('models')} GROUP BY p.day, p.model, p.agent, p.service, p.environment
  ) GROUP BY day`;

/** Replaces each of these days, even with nothing. A stretch may have started up to `stretchDays` before a day that it reaches. */
export function totalDays(db: Database, days: readonly number[], stretchDays: number, version: number): Promise<void> {
  return db.command(
    `INSERT INTO daily_totals (day, version, groups, operations, models)
    SELECT ${asDate('d.day')}, {version:UInt64}, g.totals, o.totals, m.totals
    FROM (SELECT arrayJoin({days:Array(UInt32)}) AS day) AS d
    LEFT JOIN (${GROUPS}) AS g ON g.day = d.day
    LEFT JOIN (${OPERATIONS}) AS o ON o.day = d.day
    LEFT JOIN (${MODELS}) AS m ON m.day = d.day
    SETTINGS do_not_merge_across_partitions_select_final = 1, join_use_nulls = 0`,
    { days, startDays: around(days, stretchDays, 0), version },
  );
}

/** Lists the groups that enough users hit in the window ending on each day. A changed day bears on the days after it. */
export function listGroups(
  db: Database,
  changed: readonly number[],
  settings: ErrorSettings,
  version: number,
): Promise<void> {
  const reach = settings.groupWindowDays - 1;
  const days = around(changed, 0, reach);
  return db.command(
    `INSERT INTO daily_listed (day, version, groups)
    SELECT day, {version:UInt64}, groupArrayArray(arrayFilter(g -> (toUInt32(day), g.fingerprint) IN (
      SELECT last_day, fingerprint FROM (
        SELECT toUInt32(day) AS hit_day, hit.fingerprint AS fingerprint, arraySlice(hit.users, 1, {minUsers:UInt32}) AS users
        FROM daily_totals FINAL ARRAY JOIN groups AS hit WHERE toUInt32(day) IN {windowDays:Array(UInt32)}
      ) ARRAY JOIN range(hit_day, hit_day + {reach:UInt32} + 1) AS last_day
      GROUP BY last_day, fingerprint HAVING uniqExactArray(users) >= {minUsers:UInt32}
    ), groups))
    FROM daily_totals FINAL WHERE toUInt32(day) IN {days:Array(UInt32)} GROUP BY day`,
    { days, windowDays: around(changed, reach, reach), reach, minUsers: settings.groupMinUsers, version },
  );
}

import { valueTable } from '../clickhouse/database.ts';
import { COST_UNITS } from '../clickhouse/migrations/003-daily.ts';
import { BUCKETS_PER_DAY } from './daily-days.ts';

/**
 * A day's new totals are its totals at an earlier version, the base, plus the slots that changed since as they are now,
 * less those slots as they were then. With a base of 0 the same query adds the day up from nothing.
 */
export interface Step {
  base: number;
  /** The changed slots that already had a row at the base. */
  replaced: readonly string[];
}

export const FROM_NOTHING: Step = { base: 0, replaced: [] };

const PARTS = `daily_parts WHERE intDiv(bucket, ${BUCKETS_PER_DAY}) IN {startDays:Array(UInt32)} AND copied <= {version:UInt64}`;

export const replacedSlots = (base: number, limit: number) => `
  SELECT toString(slot) AS id, countIf(copied <= ${base} AND failure_hash != 0) > 0 AND min(failure_hash) != max(failure_hash) AS retractsFailure
  FROM ${PARTS} AND slot IN (SELECT slot FROM ${PARTS} AND copied > ${base})
  GROUP BY slot HAVING min(copied) <= ${base} LIMIT ${limit}`;

const isChanged = ({ base, replaced }: Step) =>
  replaced.length > 0 ? `(copied > ${base} OR slot IN (${valueTable('slot UInt64', replaced)}))` : `copied > ${base}`;

/** The row that counts for each changed slot: now, with `sign` 1, and at the base, with -1. */
const signed = (columns: string, step: Step, condition = isChanged(step)) => `(
  SELECT arrayJoin(if(copied <= ${step.base}, [1, -1], [1])) AS sign, ${columns} FROM ${PARTS} AND ${condition}
  ORDER BY version DESC LIMIT 1 BY slot, sign)`;

const earlier = (column: string, { base }: Step) => `(
  SELECT toUInt32(day) AS base_day, arrayJoin(${column}) AS b FROM daily_totals
  WHERE toUInt32(day) IN {days:Array(UInt32)} AND version = ${base})`;

const decoded = (place: string) => `JSONExtract(toString(${place}), 'Tuple(UInt32, String, String, String, String)')`;

/** The tuples' fields, here and below, are in the order of the columns of `daily_totals`. */
const groups = (step: Step) => `
  SELECT day, (
    fingerprint, service, environment, min(method), min(error_type), argMin(message, (first_seen, message)),
    arraySort(groupUniqArrayArray(causes)), sum(failures), min(first_seen), max(last_seen),
    argMax(sample, (sampled, sample)), groupUniqArrayArray(users), max(sampled)
  ) AS totals
  FROM (
    SELECT
      p.day AS day, p.fingerprint AS fingerprint, p.service AS service, p.environment AS environment, p.method AS method,
      p.error_type AS error_type, p.message AS message, [p.cause] AS causes, sign * p.failures AS failures,
      p.first_seen AS first_seen, p.last_seen AS last_seen, p.sample_trace_id AS sample, [p.user] AS users, first_seen AS sampled
    FROM ${signed('failures AS held', step)} ARRAY JOIN held AS p
    UNION ALL
    SELECT
      base_day, b.fingerprint, b.service, b.environment, b.method, b.error_type, b.message, b.causes, toInt64(b.failures),
      b.first_seen, b.last_seen, b.sample_trace_id, b.users, b.sampled
    FROM ${earlier('groups', step)}
  ) GROUP BY day, fingerprint, service, environment`;

/** Whether a user is new to an operation depends on their other sessions, so those are read too. */
const isOfChangedUser = (step: Step) => `(copied > ${step.base} OR slot IN (
  SELECT slot FROM ${PARTS} AND copied <= ${step.base} AND (
    ${isChanged(step)} OR arrayExists(user -> user IN (SELECT arrayJoin(users) FROM ${PARTS} AND ${isChanged(step)}), users))))`;

const CALL_COLUMNS = `arrayMap(at -> users[at], operations.user) AS callers,
  operations.place AS places, operations.calls AS all_calls, operations.traces AS all_traces`;

const calls = (step: Step) => `
  SELECT
    ${decoded('encoded')} AS place, sum(user_calls) AS calls, sum(gained) AS users,
    '' AS cause, toInt64(0) AS failures, emptyArrayUInt64() AS hit
  FROM (
    SELECT
      toString(stored) AS encoded, sum(sign * part_calls) AS user_calls,
      sum(sign * traces) + max(sign > 0 AND traces = 0) - max(sign < 0 AND traces = 0) AS gained
    FROM ${signed(CALL_COLUMNS, step, step.base > 0 ? isOfChangedUser(step) : '1')}
    ARRAY JOIN places AS stored, callers AS user, all_calls AS part_calls, all_traces AS traces
    GROUP BY stored, user
  ) GROUP BY encoded`;

/** The rows with no cause carry all of an operation's calls and users. */
const operations = (step: Step, ofFailures: Step) => `
  WITH arraySort(groupArrayIf((cause, cause_failures, length(cause_hit), cause_hit), cause != '')) AS causes
  SELECT place.1 AS day, (
    place.2, place.3, place.4, place.5, sum(cause_calls), sum(cause_users), causes, arrayDistinct(arrayFlatten(causes.4))
  ) AS totals
  FROM (
    SELECT place, cause, sum(calls) AS cause_calls, sum(users) AS cause_users, sum(failures) AS cause_failures, groupUniqArrayArray(hit) AS cause_hit
    FROM (
      ${calls(step)}
      UNION ALL
      SELECT ${decoded('p.place')}, 0, 0, p.cause, sum(sign * p.calls), groupArray(p.user)
      FROM ${signed('faults AS held', ofFailures)} ARRAY JOIN held AS p GROUP BY p.place, p.cause
      UNION ALL
      SELECT
        (base_day, b.operation, b.surface, b.service, b.environment), toInt64(b.total_calls * empty(c.1)),
        toInt64(b.total_users * empty(c.1)), c.1, toInt64(c.2), c.4
      FROM ${earlier('operations', step)}
      ARRAY JOIN arrayPushBack(arrayFilter(kept -> ${ofFailures.base} > 0, b.causes), ('', 0, 0, [])) AS c
    ) GROUP BY place, cause
  ) GROUP BY place HAVING sum(cause_calls) > 0`;

const models = (step: Step) => `
  SELECT day, (model, agent, service, environment, sum(calls), sum(input), sum(output), sum(cost), sum(unpriced), sum(parts)) AS totals
  FROM (
    WITH accurateCastOrNull(round(p.cost_usd * ${COST_UNITS}), 'Int128') AS units
    SELECT
      p.day AS day, p.model AS model, p.agent AS agent, p.service AS service, p.environment AS environment,
      sign * p.calls AS calls, sign * p.input_tokens AS input, sign * p.output_tokens AS output,
      sign * ifNull(units, 0) AS cost, sign * isNull(units) AS unpriced, sign AS parts
    FROM ${signed('models AS held', step)} ARRAY JOIN held AS p
    UNION ALL
    SELECT
      base_day, b.model, b.agent, b.service, b.environment, toInt64(b.calls), toInt64(b.input_tokens), toInt64(b.output_tokens),
      b.cost, toInt64(b.unpriced), toInt64(b.parts)
    FROM ${earlier('models', step)}
  ) GROUP BY day, model, agent, service, environment HAVING sum(parts) > 0`;

const byDay = (rows: string, name: string) =>
  `LEFT JOIN (SELECT day, groupArray(totals) AS list FROM (${rows}) GROUP BY day) AS ${name} ON ${name}.day = d.day`;

/**
 * Replaces each day, even with nothing. A day whose base another refresh has replaced meanwhile is left out, which
 * needs every subquery to see the same parts. The other settings switch off planning that costs more than it saves.
 */
export const addUpQuery = (step: Step, ofFailures: Step) => `
  INSERT INTO daily_totals (day, version, parts, groups, operations, models)
  SELECT toDate(0) + d.day, {version:UInt64}, d.parts, g.list, o.list, m.list
  FROM (
    SELECT day, parts FROM system.one ARRAY JOIN {days:Array(UInt32)} AS day, {parts:Array(UInt64)} AS parts
    ${step.base > 0 ? `WHERE day IN (SELECT toUInt32(day) FROM daily_totals WHERE version = ${step.base})` : ''}
  ) AS d
  ${byDay(groups(ofFailures), 'g')} ${byDay(operations(step, ofFailures), 'o')} ${byDay(models(step), 'm')}
  SETTINGS enable_shared_storage_snapshot_in_query = 1, join_use_nulls = 0, join_algorithm = 'hash', max_threads = 1,
    compile_expressions = 0, compile_aggregate_expressions = 0, use_skip_indexes = 0, use_query_condition_cache = 0,
    use_index_for_in_with_subqueries = 0, query_plan_optimize_lazy_materialization = 0`;

import type { TaskRow } from '../analysis/rows.ts';
import { bucketOf } from '../sessions/claim.ts';
import { boundsOf, ORIGIN, startsIn, where } from './conditions.ts';
import type { Filters } from './filters.ts';
import { slotOf, slotsOfPeriod, type TimeSlots } from './overview-slots.ts';
import type { Source } from './source.ts';

/** What every list can be narrowed by. */
export type Scope = Pick<Filters<'runs'>, 'from' | 'to' | 'service' | 'environment'>;

export interface OutcomeCount {
  slot: number;
  kind: TaskRow['kind'];
  outcome: TaskRow['outcome'];
  tasks: number;
}

export interface RunCounts {
  runs: number;
  /** A result with no runs is absent. */
  results: Record<string, number>;
  step_limit: number;
  /** Of the runs that have a price. */
  cost_usd: number | null;
}

/** The stretches of sessions that started in one slot. */
export interface SlotTotals {
  slot: number;
  spans: number;
  causes: Record<string, number>;
  /** By model, of the calls that have a price. */
  costs: Record<string, number>;
  unpriced_calls: number;
}

export interface Overview {
  slots: TimeSlots;
  sessions: number;
  totals: SlotTotals[];
  outcomes: OutcomeCount[];
  runsBySlot: (RunCounts & { slot: number })[];
  /** Those that stop at their step limit most come first, then those that fail most. */
  runsByAgent: (RunCounts & { agent: string })[];
}

/** No fewer than a chart has slots, since one limit bounds both. */
const MAX_GROUPS = 50;
const START_MS = 'toUnixTimestamp64Milli(start_time)';

export async function readOverview(source: Source, scope: Scope): Promise<Overview> {
  const { db, settings } = source;
  const slots = await slotsOfPeriod(source, scope);
  const { sql, parameters } = where(scope, ORIGIN, startsIn(scope, settings.stretches.maxDuration));
  const [outcomes, runs, { sessions, totals }] = await Promise.all([
    db.rows<OutcomeCount>(
      `SELECT ${slotOf(START_MS, slots)} AS slot, kind, outcome, count() AS tasks FROM task_rows WHERE ${sql} GROUP BY ALL`,
      parameters,
    ),
    db.rows<RunCounts & { slot: number; agent: string; by_agent: number }>(
      `SELECT
        grouping(slot) AS by_agent, slot, agent, sum(counted) AS runs, sumMap(map(toString(result), counted)) AS results,
        sum(stopped) AS step_limit, sum(cost) AS cost_usd
      FROM (
        SELECT
          ${slotOf(START_MS, slots)} AS slot, agent, result,
          count() AS counted, countIf(reason = 'max_turns') AS stopped, sum(cost_usd) AS cost
        FROM agent_runs WHERE ${sql} GROUP BY slot, agent, result
      )
      GROUP BY GROUPING SETS ((slot), (agent))
      ORDER BY step_limit DESC, results['failed'] DESC, runs DESC, agent LIMIT ${MAX_GROUPS} BY by_agent`,
      parameters,
    ),
    readTotals(source, scope, slots),
  ]);
  return {
    slots,
    sessions,
    totals,
    outcomes,
    runsBySlot: runs.filter((row) => !row.by_agent),
    runsByAgent: runs.filter((row) => row.by_agent),
  };
}

/** As in the list of sessions, one that overlaps the period is in it. */
async function readTotals({ db, settings }: Source, scope: Scope, slots: TimeSlots) {
  const { fromMs, toMs } = boundsOf(scope);
  const { sql, parameters } = where(
    scope,
    ORIGIN,
    `bucket BETWEEN ${bucketOf(fromMs - settings.stretches.maxDuration)} AND ${bucketOf(toMs)}`,
    `end_time >= ${fromMs} AND start_time < ${toMs} AND span_count > 0 AND expires > now()`,
  );
  const rows = await db.rows<SlotTotals & { sessions: number; is_total: number }>(
    `SELECT
      grouping(slot) AS is_total, ${slotOf('start_time', slots)} AS slot, uniqExact(claim) AS sessions,
      sum(span_count) AS spans, sumMap(error_causes) AS causes, sum(unpriced_calls) AS unpriced_calls,
      CAST(sumMap(CAST(models.model, 'Array(String)'), arrayMap(cost -> ifNull(cost, 0), models.cost_usd)), 'Map(String, Float64)') AS costs
    FROM stretches FINAL WHERE ${sql} GROUP BY ROLLUP(slot)`,
    parameters,
  );
  return { sessions: rows.find((row) => row.is_total)?.sessions ?? 0, totals: rows.filter((row) => !row.is_total) };
}

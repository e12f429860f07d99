import type { TaskRow } from '../analysis/rows.ts';
import { RESULTS } from '../analysis/runs/ending.ts';
import { bucketOf } from '../sessions/claim.ts';
import { boundsOf, ORIGIN, startsIn, where } from './conditions.ts';
import type { Filters } from './filters.ts';
import { RUNS, TASKS } from './nested-rows.ts';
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
  run_count: number;
  results: Record<string, number>;
  step_limit: number;
  /** Of the runs that have a price. */
  cost: number | null;
  unpriced_runs: number;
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
const RESULT_COUNTS = `map(${[...new Set(Object.values(RESULTS))].map((result) => `'${result}', countIf(result = '${result}')`).join()})`;

export async function readOverview(source: Source, scope: Scope): Promise<Overview> {
  const { db, settings } = source;
  const slots = await slotsOfPeriod(source, scope);
  const { sql, parameters } = where(scope, ORIGIN, startsIn(scope, settings.stretches.maxDuration, String));
  const [outcomes, runs, { sessions, totals }] = await Promise.all([
    db.rows<OutcomeCount>(
      `SELECT ${slotOf('start_time', slots)} AS slot, kind, outcome, count() AS tasks ${TASKS.from} AND ${sql} GROUP BY ALL`,
      parameters,
    ),
    db.rows<RunCounts & { slot: number; agent: string; by_agent: number }>(
      `SELECT
        grouping(slot) AS by_agent, ${slotOf('start_time', slots)} AS slot, agent, count() AS run_count,
        ${RESULT_COUNTS} AS results, countIf(reason = 'max_turns') AS step_limit,
        sum(cost_usd) AS cost, countIf(cost_usd IS NULL AND ai_calls > 0) AS unpriced_runs
      ${RUNS.from} AND ${sql}
      GROUP BY GROUPING SETS ((slot), (agent))
      ORDER BY step_limit DESC, results['failed'] DESC, run_count DESC, agent LIMIT ${MAX_GROUPS} BY by_agent`,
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

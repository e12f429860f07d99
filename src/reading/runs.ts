import { type ComparedRun, type Explanation, explainRun, type Finding } from '../analysis/findings/index.ts';
import type { RunRow } from '../analysis/rows.ts';
import { markName, type RunTrajectory } from '../analysis/trajectory/index.ts';
import { baselineRuns } from '../derived/findings-store.ts';
import { cutIntoPieces } from '../sessions/pieces.ts';
import { type Clauses, type Condition, DURATION, ORIGIN, type Page, startsIn, where } from './conditions.ts';
import { BadRequest, type Filters, parseListQuery } from './filters.ts';
import { findNested, listNested, RUNS, slotsWhere, TASKS, withId } from './nested-rows.ts';
import type { Source } from './source.ts';
import { nodesOfRun, type Placed, reopenStretches, withText } from './stretches.ts';

export type RunSummary = Omit<RunRow, 'shape'> & Placed;

export interface RunDetail {
  run: RunSummary;
  /** Null when its spans have expired, or no longer make this run. */
  trajectory: RunTrajectory | null;
  /** Its rows of `run_findings`. */
  findings: Finding[];
  /** Against today's baseline: a typical good run, the two runs' steps side by side, and where they part. */
  explanation: Explanation;
}

const BATCH_RUNS = 200;

const CLAUSES: Clauses<Filters<'runs'>> = {
  ...ORIGIN,
  ...DURATION,
  release: 'release = ?',
  user_id: 'user_id = ?',
  session_id: `${slotsWhere('session_id = ?')} AND session_id = ?`,
  task_id: `${slotsWhere(TASKS.holdsId)} AND task_id = ?`,
  run_id: withId(RUNS),
  agent: 'agent = ?',
  kind: 'kind = ?',
  surface: 'surface = ?',
  result: 'result = ?',
  reason: 'reason = ?',
  finding: "run_id IN (SELECT run_id FROM run_findings WHERE ? = 'any' OR kind = ?)",
  min_failed_tool_calls: 'failed_tool_calls >= ?',
  min_repeats: 'repeats >= ?',
  min_repairs: 'repairs >= ?',
  min_cost_usd: 'cost_usd >= ?',
};

const runCondition = ({ settings }: Source, filters: Filters<'runs'>): Condition =>
  where(filters, CLAUSES, startsIn(filters, settings.stretches.maxDuration, String));

export async function listRuns(source: Source, given: unknown = {}): Promise<Page<RunSummary>> {
  const query = parseListQuery('runs', given);
  return listNested(source.db, RUNS, runCondition(source, query), query);
}

async function findRun({ db }: Source, id: string): Promise<(RunSummary & ComparedRun) | undefined> {
  const withShape = { ...RUNS, columns: `${RUNS.columns}, shape` };
  return (await findNested<RunSummary & ComparedRun>(db, withShape, withId(RUNS), id))[0];
}

/** The trajectories of these runs, in their order, each under its stored row. */
async function runTrajectories(source: Source, runs: readonly RunSummary[]): Promise<(RunTrajectory | null)[]> {
  const wanted = new Map(runs.map((run) => [run.run_id, run]));
  const shown = (await reopenStretches(source, runs)).map((stretch) => {
    const own = stretch.runs.filter((run) => wanted.has(run.row.run_id));
    return { stretch, nodes: own.flatMap(nodesOfRun), ids: own.map((run) => run.row.run_id) };
  });
  const texts = await withText(source, shown);
  const found = new Map(shown.flatMap(({ ids }, index) => ids.map((id) => [id, texts[index]?.run(id)])));
  return runs.map((run) => {
    const trajectory = found.get(run.run_id);
    return trajectory ? { ...trajectory, run } : null;
  });
}

/** Every run that matches, oldest sessions first, read a batch at a time. */
export async function* readRuns(
  source: Source,
  filters: Filters<'runs'>,
): AsyncGenerator<{ run: RunSummary; trajectory: RunTrajectory | null }> {
  const { sql, parameters } = runCondition(source, filters);
  const buckets = await source.db.rows<{ bucket: number; rows: number }>(
    `SELECT bucket, count() AS rows ${RUNS.from} AND ${sql} GROUP BY bucket ORDER BY bucket`,
    parameters,
  );
  for (const piece of cutIntoPieces(buckets, BATCH_RUNS)) {
    const runs = await source.db.rows<RunSummary>(
      `SELECT ${RUNS.columns} ${RUNS.from} AND ${piece} AND ${sql} ORDER BY start_time, run_id`,
      parameters,
    );
    const trajectories = await runTrajectories(source, runs);
    yield* runs.map((run, index) => ({ run, trajectory: trajectories[index] ?? null }));
  }
}

export async function getRun(source: Source, id: string): Promise<RunDetail | undefined> {
  const found = await findRun(source, id);
  if (!found) return undefined;
  const { shape: _, ...run } = found;
  const [[trajectory = null], findings, good] = await Promise.all([
    runTrajectories(source, [run]),
    source.db.rows<Finding>(
      `SELECT f.step AS step, f.kind AS kind, f.subject AS subject, f.observed AS observed, f.typical AS typical
      FROM odd_runs FINAL ARRAY JOIN findings AS f
      WHERE bucket = {bucket:UInt32} AND session_id = {session:String} AND run_id = {id:String}`,
      { bucket: run.bucket, session: run.session_id, id },
    ),
    baselineRuns(source.db, run),
  ]);
  return { run, trajectory, findings, explanation: explainRun(found, good, undefined, source.settings.findings) };
}

/** How a run differs from its agent's good runs, or from one other run. Throws `BadRequest` for an unknown id. */
export async function compareRuns(source: Source, id: string, otherId?: string): Promise<Explanation> {
  const existing = async (runId: string) => {
    const found = await findRun(source, runId);
    if (!found) throw new BadRequest(`no run has the id ${markName(runId)}`);
    return found;
  };
  const run = await existing(id);
  const other = otherId === undefined ? undefined : await existing(otherId);
  return explainRun(run, await baselineRuns(source.db, run), other, source.settings.findings);
}

import type { StretchRow } from '../analysis/rows.ts';
import { bucketOf } from '../sessions/claim.ts';
import { boundsOf, type Clauses, ORIGIN, type Page, timesAsMs, where } from './conditions.ts';
import { type Filters, type Period, parseListQuery } from './filters.ts';
import { listGrouped } from './grouped-list.ts';
import { listRuns, type RunSummary } from './runs.ts';
import type { Source } from './source.ts';
import { listTasks, type TaskSummary } from './tasks.ts';

export type SessionSummary = Omit<
  StretchRow,
  'unpriced_calls' | 'tasks' | 'runs' | 'failures' | 'operations' | 'models'
> & {
  session_id: string;
  task_count: number;
  run_count: number;
};

/** The first tasks and runs, in the order they started. The lists have the rest. */
export interface SessionDetail {
  session: SessionSummary;
  tasks: Page<TaskSummary>;
  runs: Page<RunSummary>;
}

const CLAUSES: Clauses<Filters<'sessions'>> = {
  ...ORIGIN,
  release: 'release = ?',
  user_id: 'user_id = ?',
  cause: 'mapContains(error_causes, ?)',
  min_errors: 'error_count >= ?',
  min_cost_usd: 'cost_usd >= ?',
};

async function readSessions({ db }: Source, ids: readonly string[]): Promise<SessionSummary[]> {
  const rows = await db.rows<SessionSummary>(
    `SELECT * ${timesAsMs('start_time', 'end_time')} FROM sessions WHERE session_id IN {ids:Array(String)}`,
    { ids },
  );
  const byId = new Map(rows.map((row) => [row.session_id, row]));
  return ids.flatMap((id) => byId.get(id) ?? []);
}

/** A session is in every period that one of its stretches overlaps. */
function activeIn(period: Period, reachMs: number): string {
  if (!period.from && !period.to) return '1';
  const { fromMs, toMs } = boundsOf(period);
  return `session_id IN (
    SELECT session_id FROM stretches FINAL WHERE bucket BETWEEN ${bucketOf(fromMs - reachMs)} AND ${bucketOf(toMs)}
      AND span_count > 0 AND end_time >= ${fromMs} AND start_time < ${toMs})`;
}

export async function listSessions(source: Source, given: unknown = {}): Promise<Page<SessionSummary>> {
  const query = parseListQuery('sessions', given);
  const { sql, parameters } = where(query, CLAUSES, activeIn(query, source.settings.stretches.maxDuration));
  const narrow = `SELECT session_id, ${query.sort} FROM sessions WHERE ${sql}`;
  const page = await listGrouped<{ session_id: string }>(source.db, narrow, parameters, query, 'session_id');
  const ids = page.rows.map((row) => row.session_id);
  return { ...page, rows: await readSessions(source, ids) };
}

export async function getSession(source: Source, id: string): Promise<SessionDetail | undefined> {
  const [session] = await readSessions(source, [id]);
  if (!session) return undefined;
  const first = { session_id: id, order: 'asc', limit: 200 };
  const [tasks, runs] = await Promise.all([listTasks(source, first), listRuns(source, first)]);
  return { session, tasks, runs };
}

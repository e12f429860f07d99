import type { StretchRow } from '../analysis/rows.ts';
import { atTime, boundsOf, type Clauses, ORIGIN, orderBy, type Page, pageOf, timesAsMs, where } from './conditions.ts';
import { type Filters, parseListQuery } from './filters.ts';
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

/** A session is in every period that it overlaps. */
export async function listSessions(source: Source, given: unknown = {}): Promise<Page<SessionSummary>> {
  const query = parseListQuery('sessions', given);
  const { fromMs, toMs } = boundsOf(query);
  const { sql, parameters } = where(query, CLAUSES, `end_time >= ${atTime(fromMs)} AND start_time < ${atTime(toMs)}`);
  const [found, [counted]] = await Promise.all([
    source.db.rows<{ session_id: string }>(
      `SELECT session_id FROM sessions WHERE ${sql} ${orderBy(query, 'session_id')} LIMIT ${query.limit} OFFSET ${query.offset}`,
      parameters,
    ),
    source.db.rows<{ total: number }>(`SELECT count() AS total FROM sessions WHERE ${sql}`, parameters),
  ]);
  return pageOf(
    await readSessions(
      source,
      found.map((row) => row.session_id),
    ),
    counted?.total ?? 0,
    query,
  );
}

export async function getSession(source: Source, id: string): Promise<SessionDetail | undefined> {
  const [session] = await readSessions(source, [id]);
  if (!session) return undefined;
  const first = { session_id: id, order: 'asc', limit: 200 };
  const [tasks, runs] = await Promise.all([listTasks(source, first), listRuns(source, first)]);
  return { session, tasks, runs };
}

import type { TaskRow } from '../analysis/rows.ts';
import type { Task } from '../analysis/tasks/index.ts';
import type { TaskTrajectory } from '../analysis/trajectory/index.ts';
import type { SpanNode } from '../analysis/tree/index.ts';
import { type Clauses, contains, DURATION, ORIGIN, type Page, startsIn, timesAsMs, where } from './conditions.ts';
import { type Filters, parseListQuery } from './filters.ts';
import { RUNS, type RunSummary } from './runs.ts';
import { amongSlots, findInSlots, listBySlot, type SlotView, slotsWhere } from './slot-list.ts';
import type { Source } from './source.ts';
import { type SpanSummary, summariseSpan } from './span-summary.ts';
import { nodesOfRun, type Placed, reopenStretches, withText } from './stretches.ts';

export type TaskSummary = TaskRow & Placed & { cluster_id: string; duration_ms: number };

export interface TaskSpan extends SpanSummary {
  /** `own` spans make up the task's span count. A `tool_call` is of one of its runs. */
  role: 'own' | 'action' | 'tool_call';
  /** The run that it is in, or `''`. */
  run_id: string;
}

export interface TaskDetail {
  task: TaskSummary;
  runs: RunSummary[];
  /** In the order they started. A tool call that shows only in the messages has no `span_id`. */
  spans: TaskSpan[];
  /** Null when its spans have expired, or no longer make this task. */
  trajectory: TaskTrajectory | null;
}

const TASKS: SlotView = {
  name: 'clustered_tasks',
  columns: `* EXCEPT label_rank ${timesAsMs('start_time', 'end_time')}`,
  id: 'task_id',
};

const CLAUSES: Clauses<Filters<'tasks'>> = {
  ...ORIGIN,
  ...DURATION,
  release: 'release = ?',
  user_id: 'user_id = ?',
  session_id: `${slotsWhere('session_id = ?')} AND session_id = ?`,
  kind: 'kind = ?',
  category: 'category = ?',
  outcome: 'outcome = ?',
  surface: 'has(surfaces, ?)',
  agent: 'has(agents, ?)',
  signal: 'has(signals, ?)',
  cluster_id: 'cluster_id = ?',
  search: contains("concat(intent, ' ', name)"),
  cause: 'mapContains(error_causes, ?)',
  min_errors: 'error_count >= ?',
  min_cost_usd: 'cost_usd >= ?',
};

export async function listTasks({ db, settings }: Source, given: unknown = {}): Promise<Page<TaskSummary>> {
  const query = parseListQuery('tasks', given);
  const condition = where(query, CLAUSES, startsIn(query, settings.stretches.maxDuration));
  return listBySlot(db, TASKS, condition, query, query.cluster_id === undefined ? 'task_rows' : TASKS.name);
}

export async function getTask(source: Source, id: string): Promise<TaskDetail | undefined> {
  const { db } = source;
  const task = await findInSlots<TaskSummary>(db, TASKS, 'tasks.task_id', id);
  if (!task) return undefined;
  const slot = amongSlots([task]);
  const [siblings, runs] = await Promise.all([
    db.rows<{ task_id: string }>(`SELECT task_id FROM task_rows WHERE ${slot}`),
    db.rows<RunSummary>(
      `SELECT ${RUNS.columns} FROM run_rows WHERE ${slot} AND task_id = {id:String} ORDER BY start_time`,
      { id },
    ),
  ]);

  for (const stretch of await reopenStretches(source, [task], new Set(siblings.map((row) => row.task_id)))) {
    const found = stretch.tasks.find(({ row }) => row.task_id === id)?.task;
    if (!found) continue;
    const nodes = [...found.spans, ...found.ai.map((call) => call.node), ...found.runs.flatMap(nodesOfRun)];
    const [trajectories] = await withText(source, [{ stretch, nodes }]);
    const trajectory = trajectories?.task(id) as TaskTrajectory;
    const stored = new Map(runs.map((run) => [run.run_id, run]));
    const parts = trajectory.parts.map((part) =>
      part.type === 'run' ? { ...part, run: stored.get(part.run.run_id) ?? part.run } : part,
    );
    return { task, runs, spans: spansOf(found), trajectory: { ...trajectory, task, parts } };
  }
  return { task, runs, spans: [], trajectory: null };
}

function spansOf({ spans, endedBy, actions, runs }: Task): TaskSpan[] {
  const runIds = new Map(runs.flatMap((run) => nodesOfRun(run).map((node) => [node, run.row.run_id])));
  const listed = (role: TaskSpan['role']) => (node: SpanNode) => ({
    ...summariseSpan(node.span),
    role,
    run_id: runIds.get(node) ?? '',
  });
  const own = new Set(endedBy ? [...spans, endedBy] : spans);
  const toolCalls = runs
    .flatMap((run) => run.tools)
    .filter(({ node }) => !node || !own.has(node))
    .map(({ node, anchor, name, startMs, endMs }) => {
      const span = listed('tool_call')(node ?? anchor);
      if (node) return span;
      const unrecorded = { ...anchor.span, spanId: '', name, startMs, endMs, error: undefined };
      return { ...span, ...summariseSpan(unrecorded) };
    });
  return [...[...own].map(listed('own')), ...actions.map(listed('action')), ...toolCalls].sort(
    (a, b) => a.start_time - b.start_time,
  );
}

import type { TaskRow } from '../analysis/rows.ts';
import type { Task } from '../analysis/tasks/index.ts';
import type { TaskTrajectory } from '../analysis/trajectory/index.ts';
import type { SpanNode } from '../analysis/tree/index.ts';
import { type Clauses, contains, DURATION, ORIGIN, type Page, startsIn, where } from './conditions.ts';
import { type Filters, parseListQuery } from './filters.ts';
import { amongSlots, findNested, listNested, RUNS, slotsWhere, TASKS, withId } from './nested-rows.ts';
import type { RunSummary } from './runs.ts';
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

type StoredTask = Omit<TaskSummary, 'cluster_id'> & { intent_key: string };

const ROWS = { ...TASKS, columns: `${TASKS.columns}, toString(cityHash64(intent)) AS intent_key` };
const CLUSTER_ID = "if(cluster = 0, '', lower(leftPad(hex(cluster), 16, '0')))";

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
  cluster_id: `cityHash64(intent) IN (SELECT intent_key FROM cluster_members FINAL WHERE ${CLUSTER_ID} = ?)`,
  search: contains("concat(intent, ' ', name)"),
  cause: 'mapContains(error_causes, ?)',
  min_errors: 'error_count >= ?',
  min_cost_usd: 'cost_usd >= ?',
};

async function withClusters({ db }: Source, tasks: readonly StoredTask[]): Promise<TaskSummary[]> {
  if (tasks.length === 0) return [];
  const members = await db.rows<{ key: string; id: string }>(`
    SELECT toString(intent_key) AS key, ${CLUSTER_ID} AS id FROM cluster_members FINAL
    WHERE intent_key IN (${tasks.map((task) => task.intent_key).join()})`);
  const ids = new Map(members.map(({ key, id }) => [key, id]));
  return tasks.map(({ intent_key, ...task }) => ({ ...task, cluster_id: ids.get(intent_key) ?? '' }));
}

export async function listTasks(source: Source, given: unknown = {}): Promise<Page<TaskSummary>> {
  const query = parseListQuery('tasks', given);
  const condition = where(query, CLAUSES, startsIn(query, source.settings.stretches.maxDuration, String));
  const page = await listNested<StoredTask>(source.db, ROWS, condition, query);
  return { ...page, rows: await withClusters(source, page.rows) };
}

export async function getTask(source: Source, id: string): Promise<TaskDetail | undefined> {
  const { db } = source;
  const [task] = await withClusters(source, await findNested<StoredTask>(db, ROWS, withId(TASKS), id));
  if (!task) return undefined;
  const slot = amongSlots([task]);
  const [siblings, runs] = await Promise.all([
    db.rows<{ task_id: string }>(`SELECT task_id ${TASKS.from} AND ${slot}`),
    findNested<RunSummary>(db, RUNS, `${slot} AND task_id = ?`, id),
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

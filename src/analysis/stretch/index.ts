import type { Span } from '../../spans/span.ts';
import { type Calls, createPriceList, findCalls, type PriceList, totalUsage } from '../calls/index.ts';
import { type Failure, findFailures } from '../errors/failures.ts';
import { countErrors } from '../errors/index.ts';
import type { StretchRow, TaskRow } from '../rows.ts';
import { findRuns, type Run } from '../runs/index.ts';
import { findTasks, type Task, type TaskRules, taskRow } from '../tasks/index.ts';
import type { Categoriser, ConversationReader } from '../text/conversation.ts';
import { buildTree, type SpanNode, type SpanTree } from '../tree/index.ts';
import { failureRows, modelRows, operationRows } from './daily-rows.ts';
import type { AnalysisSettings } from './settings.ts';

export { type AnalysisSettings, analysisSettings } from './settings.ts';
export { splitStretches } from './split.ts';

export interface Rules extends TaskRules {
  settings: AnalysisSettings;
  prices: PriceList;
}

export interface StretchInput {
  sessionId: string;
  /** One stretch's unique spans, in any order. */
  spans: readonly Span[];
  /** The feedback spans, of any session, that rate one of `spans`. */
  feedback: readonly Span[];
}

/** A stretch with the spans behind each result, for showing it. */
export interface Stretch {
  tree: SpanTree;
  calls: Calls;
  runs: Run[];
  /** In the order they started. */
  tasks: { task: Task; row: TaskRow }[];
  failures: Failure[];
  user: string;
  userMessages: number;
  startMs: number;
  endMs: number;
}

/** Make these once and keep them: they cache prices. */
export function createRules(
  settings: AnalysisSettings,
  readConversation: ConversationReader,
  categorise: Categoriser,
): Rules {
  return { settings, readConversation, categorise, prices: createPriceList(settings.prices) };
}

function timeBounds(nodes: readonly SpanNode[]): { startMs: number; endMs: number } {
  let startMs = Number.POSITIVE_INFINITY;
  let endMs = 0;
  for (const node of nodes) {
    if (!node.timed) continue;
    startMs = Math.min(startMs, node.startMs);
    endMs = Math.max(endMs, node.endMs);
  }
  return { startMs: Math.min(startMs, endMs), endMs };
}

export function readStretch({ sessionId, spans, feedback }: StretchInput, rules: Rules): Stretch {
  const { settings } = rules;
  const tree = buildTree(spans, settings.traces);
  const { startMs, endMs } = timeBounds(tree.nodes);

  const calls = findCalls(tree, rules.prices);
  const runs = findRuns(tree, calls, settings.tasks.toolPause);
  const failures = findFailures(tree, calls.tools);
  const found = findTasks({ tree, calls, runs, failures, feedback, durationMs: endMs - startMs }, rules);
  const user = tree.nodes.find((node) => node.user)?.user ?? '';
  const tasks = found.tasks.map((task) => ({ task, row: taskRow(task, { id: sessionId, user }, settings) }));
  return { tree, calls, runs, tasks, failures, user, userMessages: found.userMessages, startMs, endMs };
}

/** A stretch's rows. They depend on the set of its spans alone. */
export function analyseStretch(input: StretchInput, rules: Rules): StretchRow {
  const { tree, calls, runs, tasks, failures, user, userMessages, startMs, endMs } = readStretch(input, rules);
  const taskIds = new Map<Run, string>();
  for (const { task, row } of tasks) for (const run of task.runs) taskIds.set(run, row.task_id);
  const firstNamed = (field: 'service' | 'environment' | 'release') =>
    tree.nodes.find((node) => node.span[field])?.span[field] ?? '';
  const { ai_calls, input_tokens, output_tokens, cost_usd, unpriced_calls } = totalUsage(calls.ai);
  const { error_count, error_causes } = countErrors(failures.map((failure) => failure.error.cause));
  return {
    user_id: user,
    service: firstNamed('service'),
    environment: firstNamed('environment'),
    release: firstNamed('release'),
    start_time: startMs,
    end_time: endMs,
    span_count: tree.nodes.length,
    user_messages: userMessages,
    ai_calls,
    tool_calls: calls.tools.length,
    failed_tool_calls: calls.tools.filter((tool) => tool.status === 'failed').length,
    input_tokens,
    output_tokens,
    cost_usd,
    unpriced_calls,
    error_count,
    error_causes,
    tasks: tasks.map(({ row }) => row),
    runs: runs.map((run) =>
      Object.assign(run.row, { user_id: run.row.user_id || user, task_id: taskIds.get(run) ?? '' }),
    ),
    failures: failureRows(failures, user),
    operations: operationRows(tree.nodes, user),
    models: modelRows(calls.ai),
  };
}

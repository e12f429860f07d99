import { joined } from '../analysis/trajectory/format.ts';
import { formatCost, formatDuration, markData, markName, plural } from '../analysis/trajectory/index.ts';
import { ending } from '../analysis/trajectory/render-step.ts';
import type { ClusterSummary } from './clusters.ts';
import type { ErrorGroupSummary } from './error-groups.ts';
import type { RunSummary } from './runs.ts';
import type { SessionSummary } from './sessions.ts';
import type { SpanSummary } from './span-summary.ts';
import type { TaskSummary } from './tasks.ts';

const TEXT_LIMIT = 200;
const ID_LIMIT = 600;

export const formatTime = (timeMs: number): string => new Date(timeMs).toISOString().replace(/\.\d+/, '');

/** An id is asked for again, so it is kept whole where a name would be cut. */
export const markId = (id: string): string => (id.length > 64 ? markData(id, ID_LIMIT) : markName(id));

const named = (label: string, ...names: string[]) =>
  names.some(Boolean) && `${label} ${names.slice(0, 10).map(markName).join(', ')}`;
const quoted = (text: string) => text && markData(text, TEXT_LIMIT);
const cost = (usd: number | null) => usd !== null && formatCost(usd);
const errors = ({ error_count, error_causes }: Pick<TaskSummary, 'error_count' | 'error_causes'>) => {
  const causes = Object.entries(error_causes).map(([cause, count]) => `${count} ${cause}`);
  return error_count > 0 && `${plural(error_count, 'error')} (${causes.join(', ')})`;
};

export const sessionLine = (session: SessionSummary): string =>
  joined(
    ' | ',
    `session ${markId(session.session_id)}`,
    `${formatTime(session.start_time)} to ${formatTime(session.end_time)}`,
    named('user', session.user_id),
    named('service', session.service),
    `${plural(session.task_count, 'task')}, ${plural(session.run_count, 'run')}, ${plural(session.span_count, 'span')}`,
    session.ai_calls > 0 &&
      `${plural(session.ai_calls, 'AI call')}, ${session.input_tokens} tokens in, ${session.output_tokens} out`,
    cost(session.cost_usd),
    errors(session),
  );

export const taskLine = (task: TaskSummary): string =>
  joined(
    ' | ',
    `task ${task.task_id}`,
    formatTime(task.start_time),
    task.kind,
    joined(' ', task.outcome, task.outcome_evidence && `(${markName(task.outcome_evidence)})`),
    named('category', task.category),
    named('agent', ...task.agents),
    named('surface', ...task.surfaces),
    named('signals', ...task.signals),
    formatDuration(task.duration_ms),
    cost(task.cost_usd),
    errors(task),
    quoted(task.intent),
  );

export const runLine = (run: RunSummary): string =>
  joined(
    ' | ',
    `run ${run.run_id}`,
    formatTime(run.start_time),
    named('agent', run.agent),
    run.kind,
    named('surface', run.surface),
    ending(run),
    `${plural(run.ai_calls, 'AI call')}, ${plural(run.tool_calls, 'tool call')} (${run.failed_tool_calls} failed)`,
    run.repeats > 0 && plural(run.repeats, 'repeat'),
    run.repairs > 0 && plural(run.repairs, 'repair'),
    formatDuration(run.duration_ms),
    cost(run.cost_usd),
  );

export const spanLine = (span: SpanSummary): string =>
  joined(
    ' | ',
    `span ${span.span_id}`,
    formatTime(span.start_time),
    markName(span.name),
    named('service', span.service),
    formatDuration(span.duration_ms),
    span.error_cause,
    span.error_fingerprint && `group ${span.error_fingerprint}`,
    quoted(joined(': ', span.error_type, span.error_message)),
  );

export const errorGroupLine = (group: ErrorGroupSummary): string =>
  joined(
    ' | ',
    `error group ${group.fingerprint}`,
    `${plural(group.failures, 'failure')}, ${plural(group.users, 'user')}`,
    `${formatTime(group.first_seen)} to ${formatTime(group.last_seen)}`,
    group.causes.join(', '),
    named('service', ...group.services),
    quoted(joined(': ', group.error_type, group.message)),
  );

export const clusterLine = (cluster: ClusterSummary): string =>
  joined(
    ' | ',
    `cluster ${cluster.cluster_id}`,
    plural(cluster.task_count, 'task'),
    `${cluster.success} success, ${cluster.struggled} struggled, ${cluster.abandoned} abandoned`,
    cost(cluster.cost_usd),
    quoted(cluster.label),
  );

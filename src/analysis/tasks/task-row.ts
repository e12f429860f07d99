import { hash } from 'node:crypto';
import { totalUsage } from '../calls/index.ts';
import { countErrors } from '../errors/index.ts';
import type { TaskRow } from '../rows.ts';
import type { SpanNode } from '../tree/index.ts';
import { decideOutcome } from './outcome.ts';
import type { FunnelSettings, TaskSettings } from './settings.ts';
import type { Task } from './task.ts';

const named = (values: readonly string[]) => [
  ...new Set(values.filter((value, at) => value && value !== values[at - 1])),
];

/** `first` is the task's first span or, in a conversation, the call that carried its first message. */
export const taskId = (sessionId: string, kind: Task['kind'], { span }: SpanNode): string =>
  hash('sha256', `${sessionId}\n${kind}\n${span.traceId}${span.spanId}`).slice(0, 32);

export function taskRow(
  task: Task,
  session: { id: string; user: string },
  settings: { tasks: TaskSettings; funnels: FunnelSettings },
): TaskRow {
  const { kind, spans } = task;
  const first = task.turns[0]?.call.node ?? spans[0];
  const { service, environment, release } = first.span;
  const known = (read: (node: SpanNode) => string) => read(first) || read(spans.find(read) ?? first);
  const [outcome, evidence] = decideOutcome(task, settings);
  const { input_tokens, output_tokens, cost_usd } = totalUsage(task.ai);
  const { error_count, error_causes } = countErrors(
    task.steps.map((step) => (step.role === 'wrapper' ? undefined : step.cause)),
  );
  return {
    task_id: taskId(session.id, kind, first),
    user_id: known((node) => node.user) || session.user,
    chat_id: known((node) => node.chat),
    document_id: known((node) => node.document),
    service,
    environment,
    release,
    kind,
    name: task.name,
    intent: task.goal.summary,
    category: task.goal.category,
    outcome,
    outcome_evidence: evidence,
    signals: [...task.signals].sort(),
    surfaces: named(spans.map((node) => node.surface)),
    agents: named(kind === 'conversation' ? task.ai.map((call) => call.agent) : spans.map((node) => node.agent)),
    start_time: task.startMs,
    end_time: task.endMs,
    user_messages: task.turns.length,
    span_count: spans.length + (task.endedBy ? 1 : 0),
    error_count,
    error_causes,
    input_tokens,
    output_tokens,
    cost_usd,
  };
}

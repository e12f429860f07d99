import { formatCost, formatDuration, joined, plural } from './format.ts';
import { DATA_NOTICE, markData, markName } from './mark-data.ts';
import { ending, renderStep } from './render-step.ts';
import { findStep, type RunTrajectory, type TaskTrajectory, type Trajectory } from './steps.ts';

const TEXT_LIMIT = 240;

/** The compact form: a line of counts, then one line for each step, with each text cut to `limit` characters. */
export function renderTrajectory(trajectory: Trajectory, limit = TEXT_LIMIT): string {
  const [title, ...rest] = trajectory.type === 'run' ? runLines(trajectory, '', limit) : taskLines(trajectory, limit);
  return [title, DATA_NOTICE, ...rest].join('\n');
}

/** One step with its full text and, for a repeat or a subagent, a line for each step in it. Undefined without that step. */
export function renderFullStep(trajectory: Trajectory, reference: string): string | undefined {
  const step = findStep(trajectory, reference);
  if (!step) return undefined;
  const prefix = /^A\d+:/.exec(reference.trim().toUpperCase())?.[0] ?? '';
  const inner = 'steps' in step ? step.steps.map((held) => renderStep(held, { prefix, limit: TEXT_LIMIT })) : [];
  return [DATA_NOTICE, renderStep(step, { prefix, limit: undefined }), ...inner].join('\n');
}

function runLines({ run, steps }: RunTrajectory, prefix: string, limit: number): string[] {
  const counts = joined(
    ', ',
    plural(steps.length, 'step'),
    plural(run.ai_calls, 'AI call'),
    `${plural(run.tool_calls, 'tool call')} (${run.failed_tool_calls} failed)`,
    `${run.input_tokens} tokens in`,
    `${run.output_tokens} out`,
    formatCost(run.cost_usd),
    formatDuration(run.duration_ms),
  );
  const title = joined(' ', 'Run', run.run_id, run.agent && `of ${markName(run.agent)}`, `(${run.kind})`);
  return [`${title}: ${counts}; ${ending(run)}`, ...steps.map((step) => renderStep(step, { prefix, limit }))];
}

function taskLines({ task, parts, continuingRuns }: TaskTrajectory, limit: number): string[] {
  const counts = joined(
    ', ',
    plural(task.user_messages, 'user message'),
    plural(parts.filter((part) => part.type === 'run').length, 'agent run'),
    plural(task.error_count, 'error'),
    `${task.input_tokens} tokens in`,
    `${task.output_tokens} out`,
    formatCost(task.cost_usd),
    formatDuration(task.end_time - task.start_time),
  );
  return [
    `Task ${task.task_id} (${task.kind}): ${counts}; ${task.outcome}`,
    ...(task.intent ? [`Intent: ${markData(task.intent, limit)}`] : []),
    ...continuingRuns.map((id) => `Run ${id}, of an earlier task, continues into this one.`),
    ...parts.flatMap((part) => {
      const prefix = `${part.label}:`;
      if (part.type === 'run')
        return runLines(part, prefix, limit).map((line, at) => (at ? line : `${part.label} ${line}`));
      const title = `${part.label} ${task.kind === 'activity' ? 'Actions' : 'Turns with no tool call'}`;
      return [title, ...part.steps.map((step) => renderStep(step, { prefix, limit }))];
    }),
  ];
}

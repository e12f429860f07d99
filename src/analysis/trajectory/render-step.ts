import { formatDuration, joined, plural } from './format.ts';
import { markData, markName } from './mark-data.ts';
import { allSteps, type ModelStep, type OtherStep, type Step, type StepError, type ToolStep } from './steps.ts';

export interface Style {
  /** Goes in front of each step reference: `A2:` within a task. */
  prefix: string;
  /** The characters kept of each text; undefined for the full text, each on lines of its own. */
  limit: number | undefined;
}

type Field = [label: string, text: string];

export function renderStep(step: Step, style: Style): string {
  const [summary, ...fields] = describe(step, style);
  const texts = fields.filter(([, text]) => text).map(([label, text]) => `${label}: ${markData(text, style.limit)}`);
  return [`${style.prefix}${step.ref} ${summary}`, ...texts].join(style.limit === undefined ? '\n' : ' | ');
}

function describe(step: Step, style: Style): [string, ...Field[]] {
  const { prefix } = style;
  switch (step.kind) {
    case 'user':
      return step.text ? ['user', ['text', step.text]] : ['user (text not recorded)'];
    case 'model':
      return describeModel(step, style);
    case 'tool':
      return describeTool(step, style);
    case 'other':
      return describeOther(step);
    case 'compaction':
      return ['compaction: the context was summarised'];
    case 'repeat': {
      const counts = `${plural(step.calls, 'call')} with the same input, ${step.failedCalls} failed`;
      return [`repeat ${markName(step.name)} (${counts}; ${holds(step.steps, prefix)})`, ['input', step.input]];
    }
    case 'subagent': {
      const inner = allSteps(step.steps);
      const count = (kind: Step['kind']) => inner.filter((other) => other.kind === kind).length;
      const details = joined(
        ', ',
        step.startedBy && `started by ${prefix}${step.startedBy}`,
        plural(count('model'), 'AI call'),
        plural(count('tool'), 'tool call'),
        formatDuration(step.durationMs),
        step.error?.cause,
      );
      const reply = step.steps.findLast((other) => other.kind === 'model')?.text ?? '';
      const title = joined(' ', 'subagent', step.agent && markName(step.agent));
      return [`${title} (${joined('; ', details, holds(step.steps, prefix))})`, ['reply', reply]];
    }
    case 'end': {
      const tool = step.lastTool && `(last tool call: ${prefix}${step.lastTool.step} ${markName(step.lastTool.name)})`;
      return [joined(' ', 'end', ending(step), tool), ['reply', step.reply]];
    }
  }
}

export const ending = ({ result, reason }: { result: string; reason: string }): string =>
  result === reason ? result : `${result}: ${reason}`;

const holds = (steps: readonly Step[], prefix: string): string =>
  steps.length === 0 ? '' : `holds ${prefix}${steps[0]?.ref} to ${prefix}${steps.at(-1)?.ref}`;

const errorField = (error: StepError | null): Field => ['error', joined(': ', error?.type, error?.message)];

function describeModel(step: ModelStep, { prefix, limit }: Style): [string, ...Field[]] {
  const details = joined(
    ', ',
    formatDuration(step.durationMs),
    step.inputTokens + step.outputTokens > 0 && `${step.inputTokens} in`,
    step.cacheReadTokens > 0 && `${step.cacheReadTokens} cached`,
    step.inputTokens + step.outputTokens > 0 && `${step.outputTokens} out`,
    step.finish !== 'stop' && step.finish !== 'tools' && step.finish && `stopped: ${step.finish}`,
    step.error?.cause,
  );
  const calls = step.toolCalls.map(({ name, step: ref, cutOff }) =>
    joined(' ', ref && prefix + ref, markName(name), cutOff ? '(cut off)' : !ref && '(not run)'),
  );
  const inputs = step.toolCalls.filter((call) => limit === undefined || !call.step);
  return [
    joined(
      ' ',
      'model',
      step.model && markName(step.model),
      `(${details})`,
      calls.length > 0 && `asks ${calls.join(', ')}`,
    ),
    [step.textRole, step.text],
    ...inputs.map(({ name, input }): Field => [`input of ${markName(name)}`, input]),
    errorField(step.error),
  ];
}

function describeTool(step: ToolStep, { prefix }: Style): [string, ...Field[]] {
  const details = joined(
    ', ',
    step.status === 'pending' ? 'never returned' : step.status,
    step.status === 'failed' && step.error?.cause,
    !step.valid && 'invalid arguments',
    step.handoff && 'handoff',
    step.spanId ? formatDuration(step.durationMs) : 'read from messages',
    step.askedBy && `asked by ${prefix}${step.askedBy}`,
  );
  return [
    `tool ${markName(step.name)} (${details})`,
    step.input ? ['input', step.input] : ['arguments', step.argumentNames.join(', ')],
    ['output', step.output],
    errorField(step.error),
  ];
}

function describeOther({ type, name, durationMs, error, retrieval, decision }: OtherStep): [string, ...Field[]] {
  const details = joined(
    ', ',
    formatDuration(durationMs),
    error?.cause,
    retrieval?.returned != null && `${plural(retrieval.returned, 'chunk')} returned`,
    retrieval?.requested != null && `${retrieval.requested} requested`,
    retrieval?.minScore != null && `lowest score ${retrieval.minScore}`,
    decision && `took ${markName(decision.taken)}`,
    decision && decision.notTaken.length > 0 && `not ${decision.notTaken.map(markName).join(' or ')}`,
    decision?.score != null && `score ${decision.score}`,
    decision?.threshold != null && `threshold ${decision.threshold}`,
  );
  const inputs = decision && Object.keys(decision.inputs).length > 0 ? JSON.stringify(decision.inputs) : '';
  return [
    `${type} ${markName(name)} (${details})`,
    ['query', retrieval?.query ?? ''],
    ['inputs', inputs],
    errorField(error),
  ];
}

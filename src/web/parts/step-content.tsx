import type { Child } from 'hono/jsx';
import { joined } from '../../analysis/trajectory/format.ts';
import type { ModelStep, OtherStep, Step, StepError, ToolStep } from '../../analysis/trajectory/index.ts';
import { shorten } from '../../dialects/shorten.ts';
import { cost, counted, number } from '../format.ts';
import { errorText } from './columns.tsx';
import { Cause, Label, Result } from './labels.tsx';

/** What a step says: always, while it is closed, and once it is open. */
interface Content {
  title?: Child;
  preview?: string;
  texts: [name: string, text: string][];
  details?: string;
}

const failure = (error: StepError | null) => (error ? errorText(error.type, error.message) : '');
const sentence = (...parts: Parameters<typeof joined>[1][]) => joined(', ', ...parts).replace(/.$/, '$&.');

function named(name: string, error: StepError | null, ...notes: (string | false | null)[]) {
  return (
    <>
      <b>{name}</b> <Cause cause={error?.cause ?? ''} />
      {notes.map((note) => note && <Label tone="warn">{note}</Label>)}
    </>
  );
}

/** A repeat has its last call's. */
export function errorOf(step: Step): StepError | null {
  if (step.kind === 'repeat') return step.steps.findLast((held) => held.kind === 'tool')?.error ?? null;
  return 'error' in step ? step.error : null;
}

export function contentOf(step: Step, prefix: string): Content {
  switch (step.kind) {
    case 'user':
      return {
        title: step.text ? shorten(step.text, 240) : '(text not recorded)',
        texts: [['Message', step.text]],
      };
    case 'model':
      return modelContent(step);
    case 'tool':
      return toolContent(step, prefix);
    case 'other':
      return otherContent(step);
    case 'compaction':
      return { title: 'The context was summarised', texts: [] };
    case 'repeat':
      return {
        title: named(
          step.name,
          errorOf(step),
          `${step.calls} times with one input`,
          step.failedCalls > 0 && `${step.failedCalls} failed`,
        ),
        preview: step.input,
        texts: [['Input', step.input]],
      };
    case 'subagent':
      return {
        title: named(step.agent, step.error),
        preview: counted(step.steps.length, 'step'),
        texts: [['Error', failure(step.error)]],
        details: sentence(step.startedBy && `Started by ${prefix}${step.startedBy}`),
      };
    case 'end':
      return {
        title: <Result run={step} />,
        preview: step.reply,
        texts: [['Reply', step.reply]],
        details: sentence(
          step.lastTool && `The last tool call was ${prefix}${step.lastTool.step}, ${step.lastTool.name}`,
        ),
      };
  }
}

function modelContent(step: ModelStep): Content {
  const { finish, toolCalls } = step;
  const asks = toolCalls.length > 0 && `asks for ${toolCalls.map((call) => call.name).join(', ')}`;
  const state = ({ cutOff, step: ran }: ModelStep['toolCalls'][number]) =>
    cutOff ? ' (cut off)' : ran ? '' : ' (not run)';
  return {
    title: (
      <>
        {named(step.model, step.error, finish !== 'stop' && finish !== 'tools' && finish && `stopped: ${finish}`)}{' '}
        <span class="quiet">{asks}</span>
      </>
    ),
    preview: failure(step.error) || step.text,
    texts: [
      [step.textRole === 'reply' ? 'Reply' : 'Narration', step.text],
      ...toolCalls.map((call): [string, string] => [`Input for ${call.name}${state(call)}`, call.input]),
      ['Error', failure(step.error)],
    ],
    details: sentence(
      `${counted(step.inputTokens, 'token')} in`,
      step.cacheReadTokens > 0 && `${number(step.cacheReadTokens)} of them cached`,
      `${number(step.outputTokens)} out`,
      step.costUsd !== null && cost(step.costUsd),
    ),
  };
}

function toolContent(step: ToolStep, prefix: string): Content {
  const { status, error } = step;
  const state = status === 'pending' ? 'never returned' : status !== 'ok' && !error && status;
  return {
    title: named(step.name, error, state, !step.valid && 'invalid arguments', step.handoff && 'handoff'),
    preview: joined(' → ', shorten(step.input, 100), failure(error) || step.output),
    texts: [
      step.input ? ['Input', step.input] : ['Argument names', step.argumentNames.join(', ')],
      ['Output', step.output],
      ['Error', failure(error)],
    ],
    details: sentence(
      step.askedBy && `Asked for by ${prefix}${step.askedBy}`,
      !step.spanId && 'seen only in the messages',
    ),
  };
}

function otherContent({ type, name, error, retrieval, decision }: OtherStep): Content {
  const summary = joined(
    ', ',
    retrieval?.returned != null && `${counted(retrieval.returned, 'chunk')} returned`,
    retrieval?.requested != null && `${retrieval.requested} requested`,
    retrieval?.minScore != null && `lowest score ${retrieval.minScore}`,
    decision && `took ${decision.taken}`,
    decision && decision.notTaken.length > 0 && `not ${decision.notTaken.join(' or ')}`,
    decision?.score != null && `score ${decision.score}`,
    decision?.threshold != null && `threshold ${decision.threshold}`,
  );
  return {
    title: named(name.startsWith(`${type} `) ? name.slice(type.length + 1) : name, error),
    preview: failure(error) || summary,
    texts: [['Query', retrieval?.query ?? ''], ...Object.entries(decision?.inputs ?? {}), ['Error', failure(error)]],
    details: sentence(summary),
  };
}

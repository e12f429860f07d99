import { CAUSES } from '../errors/index.ts';
import type { TaskRow } from '../rows.ts';
import type { FunnelSettings, TaskSettings } from './settings.ts';
import type { Signal, Step, Task } from './task.ts';

type Verdict = [outcome: TaskRow['outcome'], evidence: string];
type Rung = (task: Task, settings: { tasks: TaskSettings; funnels: FunnelSettings }) => Verdict | undefined;

const POSITIVE: readonly Signal[] = ['delight', 'helped', 'result_used', 'feedback_positive'];
const NEGATIVE: readonly Signal[] = ['frustration', 'confusion', 'wants_human', 'feedback_negative', 'correction'];

const reportedByProduct: Rung = ({ stages }, { funnels }) => {
  const failure = stages.find((stage) => funnels.failureStages.includes(stage));
  if (failure) return ['struggled', `stage:${failure}`];
  const success = stages.find((stage) => funnels.successStages.includes(stage));
  return success ? ['success', `stage:${success}`] : undefined;
};

const saidOrRated: Rung = ({ signals }) => {
  const positive = POSITIVE.find((signal) => signals.has(signal));
  if (positive) return ['success', `signal:${positive}`];
  const negative = NEGATIVE.find((signal) => signals.has(signal));
  return negative ? ['struggled', `signal:${negative}`] : undefined;
};

const howItEnded: Rung = ({ steps }) => {
  if (!steps.some((step) => step.cause || step.httpStatus)) return undefined;
  const succeededLater = new Set<string>();
  let last: Step | undefined;
  let unrecovered: Step | undefined;
  // Of steps that end together, a failed one is taken as the later.
  const lastFirst = steps.toSorted((a, b) => b.endMs - a.endMs || Number(!a.cause) - Number(!b.cause));
  for (const step of lastFirst) {
    const stands = step.cause !== undefined && !succeededLater.has(step.operation);
    const isFailure = stands && step.cause !== 'cancelled';
    if (step.role === 'own' || (step.role === 'wrapper' ? stands : isFailure)) last ??= step;
    if (isFailure) unrecovered ??= step;
    if (!step.cause) succeededLater.add(step.operation);
  }
  if (last?.cause) return [CAUSES[last.cause].asLastStep, `last_step:${last.cause}`];
  if (last?.httpStatus && last.httpStatus >= 200 && last.httpStatus < 300)
    return ['success', `http_status:${last.httpStatus}`];
  return unrecovered && ['struggled', `unrecovered:${unrecovered.cause}`];
};

const veryShort: Rung = ({ kind, spans, startMs, endMs, endedBy }, { tasks }) => {
  const lastedMs = Math.max(endMs, endedBy?.endMs ?? 0) - startMs;
  const isShort = kind === 'conversation' && lastedMs < tasks.veryShort && spans.some((node) => node.timed);
  return isShort ? ['abandoned', 'very_short'] : undefined;
};

const LADDER = [reportedByProduct, saidOrRated, howItEnded, veryShort];

/** The first kind of evidence that a task shows decides. With none, the outcome is unknown. */
export function decideOutcome(task: Task, settings: Parameters<Rung>[1]): Verdict {
  for (const rung of LADDER) {
    const verdict = rung(task, settings);
    if (verdict) return verdict;
  }
  return ['unknown', ''];
}

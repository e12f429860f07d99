import type { ShapeStep } from '../runs/shape.ts';
import { type Baseline, countToolCalls, operationOf, workOf } from './baseline.ts';
import type { FindingSettings } from './settings.ts';

export type FindingKind =
  | 'many_tool_calls'
  | 'few_tool_calls'
  | 'retrieval_empty'
  | 'retrieval_short'
  | 'too_fast'
  | 'too_slow'
  | 'close_decision'
  | 'truncated_tool_call'
  | 'invalid_arguments';

/** A row of `run_findings`, without its run. */
export interface Finding {
  /** The step reference; `''` for the run as a whole. */
  step: string;
  kind: FindingKind;
  /** The tool, model, retrieval or decision. */
  subject: string;
  observed: number;
  /** The baseline's median or, for a decision, its threshold. Null with no baseline yet. */
  typical: number | null;
}

type Measure = [kind: FindingKind, observed: number, typical: number | null];
type Check = (step: ShapeStep, baseline: Baseline, settings: FindingSettings) => Measure | undefined;

/**
 * How many times the distance from the median to the 10th or 90th percentile a value must lie out. For a bell curve
 * these are 3 and 4 standard deviations; a run has one count of tool calls but many durations.
 */
const COUNT_REACH = 2.3;
const DURATION_REACH = 3.1;
/** Clocks that count whole milliseconds make shorter durations look like none. */
const MIN_DURATION_MS = 0.5;

const retrieval: Check = (step, baseline, { chunkRatio }) => {
  const { kind, size, limit, state } = step;
  if (kind !== 'retrieval' || size === null || state !== '') return undefined;
  const usual = baseline.chunks.get(operationOf(step));
  if (size === 0) return usual?.low === 0 ? undefined : ['retrieval_empty', 0, usual?.median ?? null];
  const isShort = usual && size * chunkRatio <= usual.median && size * 2 <= usual.low && size < (limit ?? Infinity);
  return isShort ? ['retrieval_short', size, usual.median] : undefined;
};

/** Durations spread by ratio, not by difference, and each side has its own reach. */
const timing: Check = (step, baseline, { durationRatio, durationDifference }) => {
  const { durationMs, state } = step;
  const usual = durationMs === null ? undefined : baseline.durations.get(operationOf(step));
  if (durationMs === null || !usual) return undefined;
  const typical = usual.median * workOf(step);
  if (Math.abs(durationMs - typical) < durationDifference) return undefined;
  const ratio = (longer: number, shorter: number) => longer / Math.max(shorter, MIN_DURATION_MS);
  const isFar = (observed: number, reach: number) => observed >= durationRatio && observed >= reach ** DURATION_REACH;
  if (isFar(ratio(durationMs, typical), ratio(usual.high, usual.median))) return ['too_slow', durationMs, typical];
  // A step that fails is expected to be quick.
  const isFast = state === '' && isFar(ratio(typical, durationMs), ratio(usual.median, usual.low));
  return isFast ? ['too_fast', durationMs, typical] : undefined;
};

const closeDecision: Check = ({ kind, size: score, limit: threshold }, _, { decisionMargin }) => {
  if (kind !== 'decision' || score === null || threshold === null) return undefined;
  const distance = Math.abs(score - threshold) / Math.max(1, Math.abs(threshold));
  return distance <= decisionMargin + Number.EPSILON ? ['close_decision', score, threshold] : undefined;
};

const brokenCall: Check = ({ kind, state }) => {
  if (kind === 'model' && state === 'cut') return ['truncated_tool_call', 1, 0];
  return kind === 'tool' && state === 'invalid' ? ['invalid_arguments', 1, 0] : undefined;
};

const CHECKS = [retrieval, timing, closeDecision, brokenCall];

/** What is odd in one run, in the order of its steps. */
export function findOddities(steps: readonly ShapeStep[], baseline: Baseline, settings: FindingSettings): Finding[] {
  const findings: Finding[] = [];
  const add = (step: string, subject: string, [kind, observed, typical]: Measure) =>
    findings.push({ step, kind, subject, observed, typical: typical && Number(typical.toPrecision(6)) });
  const count = toolCallCount(countToolCalls(steps), baseline, settings);
  if (count) add('', 'tool calls', count);
  for (const step of steps) {
    for (const check of CHECKS) {
      const measure = check(step, baseline, settings);
      if (measure) add(step.ref, step.name, measure);
    }
  }
  return findings;
}

function toolCallCount(count: number, { toolCalls }: Baseline, settings: FindingSettings): Measure | undefined {
  if (!toolCalls) return undefined;
  const { low, median, high } = toolCalls;
  const isFar = (more: number, fewer: number, reach: number) =>
    more >= fewer * settings.toolCallRatio &&
    more - fewer >= Math.max(settings.toolCallDifference, reach * COUNT_REACH);
  if (isFar(count, median, high - median)) return ['many_tool_calls', count, median];
  return isFar(median, count, median - low) ? ['few_tool_calls', count, median] : undefined;
}

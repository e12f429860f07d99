import { decodeShape, type ShapeStep } from '../runs/shape.ts';
import { formatDuration, joined, plural } from '../trajectory/format.ts';
import { DATA_NOTICE, markName } from '../trajectory/mark-data.ts';
import { ending } from '../trajectory/render-step.ts';
import { type AlignedStep, type Alignment, alignRuns, typicalRun } from './align.ts';
import { buildBaseline } from './baseline.ts';
import { type Finding, type FindingKind, findOddities } from './find.ts';
import type { FindingSettings } from './settings.ts';

/** The columns of a stored run that a comparison needs. */
export interface ComparedRun {
  run_id: string;
  result: string;
  reason: string;
  shape: string;
}

/** How a run differs from its agent's baseline, and from one other run. Plain JSON. */
export interface Explanation {
  run: Omit<ComparedRun, 'shape'>;
  baselineRuns: number;
  findings: Finding[];
  /** Null when there is no other run to compare with. */
  comparison: (Alignment & { run: Omit<ComparedRun, 'shape'>; isTypical: boolean }) | null;
}

const MAX_ALIGNED_LINES = 60;
const withoutShape = ({ run_id, result, reason }: ComparedRun) => ({ run_id, result, reason });

/** `good` is the baseline: the agent's latest completed runs. Without `other`, the most typical of them is compared. */
export function explainRun(
  run: ComparedRun,
  good: readonly ComparedRun[],
  other: ComparedRun | undefined,
  settings: FindingSettings,
): Explanation {
  const withSteps = (stored: ComparedRun) => ({ run: withoutShape(stored), steps: decodeShape(stored.shape) });
  const steps = decodeShape(run.shape);
  const runs = good.map(withSteps);
  const baseline = buildBaseline(
    runs.map((stored) => stored.steps),
    settings.minSamples,
  );
  const compared = other ? withSteps(other) : typicalRun(runs.filter((stored) => stored.run.run_id !== run.run_id));
  return {
    run: withoutShape(run),
    baselineRuns: runs.length,
    findings: findOddities(steps, baseline, settings),
    comparison: compared ? { run: compared.run, isTypical: !other, ...alignRuns(steps, compared.steps) } : null,
  };
}

const usually = (typical: string | number | null) => (typical === null ? '' : `; usually ${typical}`);
const took = (adverb: string) => (observed: number, typical: number | null) =>
  `was far too ${adverb}: ${formatDuration(observed)}${usually(formatDuration(typical ?? 0))}`;

const WORDING: Record<FindingKind, (observed: number, typical: number | null) => string> = {
  many_tool_calls: (observed, typical) => `made ${plural(observed, 'tool call')}${usually(typical)}`,
  few_tool_calls: (observed, typical) => `made only ${plural(observed, 'tool call')}${usually(typical)}`,
  retrieval_empty: (_, typical) => `returned nothing${usually(typical)}`,
  retrieval_short: (observed, typical) => `returned only ${plural(observed, 'chunk')}${usually(typical)}`,
  too_fast: took('fast'),
  too_slow: took('slow'),
  close_decision: (score, threshold) => `was close: score ${score} against a threshold of ${threshold}`,
  truncated_tool_call: () => "stopped in the middle of a tool call's arguments",
  invalid_arguments: () => 'was given arguments that failed validation',
};

export const describeFinding = ({ step, kind, subject, observed, typical }: Finding): string =>
  `${step ? `${step} ${markName(subject)}` : 'The run'} ${WORDING[kind](observed, typical)}`;

function describeStep(step: ShapeStep | null): string {
  if (!step) return 'nothing more';
  const { ref, kind, name, state, size, durationMs } = step;
  const details = joined(
    ', ',
    kind === 'decision' ? `took ${markName(state)}` : state,
    kind === 'retrieval' && size !== null && plural(size, 'chunk'),
    durationMs !== null && formatDuration(durationMs),
  );
  return joined(' ', ref, kind, name && markName(name), details && `(${details})`);
}

function alignedLine({ step, other }: AlignedStep): string {
  if (step && other) return `  ${describeStep(step)} = ${describeStep(other)}`;
  return step ? `+ ${describeStep(step)}` : `- ${describeStep(other)}`;
}

export function renderExplanation({ run, baselineRuns, findings, comparison }: Explanation): string {
  const lines = [`Run ${run.run_id}: ${ending(run)}`];
  if (comparison) {
    const { firstDifference: first, steps } = comparison;
    const which = comparison.isTypical ? `the most typical of ${plural(baselineRuns, 'recent run')}` : 'as asked';
    lines.push(`Compared with run ${comparison.run.run_id} (${ending(comparison.run)}), ${which}.`);
    if (first)
      lines.push(`They first part at: ${describeStep(first.step)}. The other run has: ${describeStep(first.other)}.`);
    else lines.push('They take the same steps.');
    if (first) {
      const from = Math.max(0, steps.findIndex(({ step, other }) => !step || !other) - 3);
      const shown = steps.slice(from, from + MAX_ALIGNED_LINES);
      lines.push('', 'Steps (+ only in this run, - only in the other):', ...shown.map(alignedLine));
      if (shown.length < steps.length) lines.push(`${plural(steps.length - shown.length, 'step')} left out`);
    }
  } else {
    lines.push('This agent has no other completed run to compare it with.');
  }
  const listed = findings.map((finding) => `- ${describeFinding(finding)}`);
  const text = [...lines, '', findings.length > 0 ? 'Findings:' : 'No findings.', ...listed].join('\n');
  return text.includes('<data>') ? `${text}\n\n${DATA_NOTICE}` : text;
}

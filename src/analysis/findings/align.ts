import { diffArrays } from 'diff';
import { groupBy } from '../../collections/group-by.ts';
import type { ShapeStep } from '../runs/shape.ts';
import { countToolCalls } from './baseline.ts';

/** Matching steps of two runs side by side, or a step that only one of them has. */
export interface AlignedStep {
  step: ShapeStep | null;
  other: ShapeStep | null;
}

export interface Alignment {
  steps: AlignedStep[];
  /** What each run did where they first part, null for one that had ended. Null when they never part. */
  firstDifference: AlignedStep | null;
}

/** Aligning takes time by the square of the differences, so runs that differ more are matched only at their start. */
const MAX_DIFFERENCES = 500;

/** Two steps match when they do the same thing with the same kind of result. Which model answered does not matter. */
function signature({ kind, name, state, size }: ShapeStep): string {
  return [kind, kind === 'model' ? '' : name, state, kind === 'retrieval' && size === 0].join('\0');
}

export function alignRuns(steps: readonly ShapeStep[], others: readonly ShapeStep[]): Alignment {
  const [own, theirs] = [steps.map(signature), others.map(signature)];
  let shared = 0;
  while (shared < own.length && own[shared] === theirs[shared]) shared++;
  const changes = diffArrays(theirs.slice(shared), own.slice(shared), { maxEditLength: MAX_DIFFERENCES }) ?? [
    { count: theirs.length - shared, added: false, removed: true },
    { count: own.length - shared, added: true, removed: false },
  ];

  const aligned: AlignedStep[] = [];
  let [at, otherAt] = [0, 0];
  for (const { count, added, removed } of [{ count: shared, added: false, removed: false }, ...changes]) {
    for (let done = 0; done < count; done++) {
      aligned.push({ step: removed ? null : (steps[at++] ?? null), other: added ? null : (others[otherAt++] ?? null) });
    }
  }
  const [step = null, other = null] = [steps[shared], others[shared]];
  return { steps: aligned, firstDifference: step || other ? { step, other } : null };
}

/** The run that stands for these: of those that took the most common path, the one in the middle by time. */
export function typicalRun<Run extends { steps: readonly ShapeStep[] }>(runs: readonly Run[]): Run | undefined {
  const counts = runs.map(({ steps }) => countToolCalls(steps)).sort((a, b) => a - b);
  const offMiddle = ([run]: Run[]) => Math.abs(countToolCalls(run?.steps ?? []) - (counts[counts.length >> 1] ?? 0));
  const paths = [...groupBy(runs, ({ steps }) => steps.map(signature).join('\n')).values()];
  const [alike = []] = paths.sort((a, b) => b.length - a.length || offMiddle(a) - offMiddle(b));
  const time = ({ steps }: Run) => steps.reduce((sum, step) => sum + (step.durationMs ?? 0), 0);
  return alike.toSorted((a, b) => time(a) - time(b))[alike.length >> 1];
}

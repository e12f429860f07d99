import { addTo } from '../../collections/group-by.ts';
import type { ShapeStep } from '../runs/shape.ts';

/** The middle of some samples, and how far they usually reach to each side: the 10th and 90th percentiles. */
export interface Spread {
  low: number;
  median: number;
  high: number;
}

/** What one agent's completed runs usually look like. A measure with too few samples is absent. */
export interface Baseline {
  toolCalls: Spread | undefined;
  /** By `operationOf`, in milliseconds for each unit of `workOf`. */
  durations: ReadonlyMap<string, Spread>;
  chunks: ReadonlyMap<string, Spread>;
}

/** About as many output tokens as a model writes in the time that it takes to start. */
const TOKENS_PER_START = 50;

export const operationOf = ({ kind, name }: ShapeStep): string => `${kind} ${name}`;
export const countToolCalls = (steps: readonly ShapeStep[]): number =>
  steps.filter(({ kind }) => kind === 'tool').length;

/** A long answer takes long, and that is no finding. */
export const workOf = ({ kind, size }: ShapeStep): number =>
  kind === 'model' ? 1 + (size ?? 0) / TOKENS_PER_START : 1;

export function buildBaseline(runs: readonly (readonly ShapeStep[])[], minSamples: number): Baseline {
  const durations = new Map<string, number[]>();
  const chunks = new Map<string, number[]>();
  for (const steps of runs) {
    for (const step of steps) {
      if (step.state !== '') continue;
      if (step.durationMs !== null) addTo(durations, operationOf(step), step.durationMs / workOf(step));
      if (step.kind === 'retrieval' && step.size !== null) addTo(chunks, operationOf(step), step.size);
    }
  }
  const spreads = (samples: Map<string, number[]>) =>
    new Map(
      [...samples].filter(([, values]) => values.length >= minSamples).map(([key, values]) => [key, spreadOf(values)]),
    );
  return {
    toolCalls: runs.length >= minSamples ? spreadOf(runs.map(countToolCalls)) : undefined,
    durations: spreads(durations),
    chunks: spreads(chunks),
  };
}

function spreadOf(values: readonly number[]): Spread {
  const sorted = Float64Array.from(values).sort();
  const edge = Math.floor(sorted.length / 10);
  return {
    low: sorted[edge] as number,
    median: sorted[sorted.length >> 1] as number,
    high: sorted[sorted.length - 1 - edge] as number,
  };
}

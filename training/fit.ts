import { classify, cueStart, type Features, HIDDEN, type Network } from '../src/analysis/text/network.ts';
import type { Random } from './random.ts';

export interface Example {
  features: Features;
  /** The classes that count as right. Most examples have one. */
  labels: number[];
}

export interface Recipe {
  classes: number;
  /** A power of two. */
  cueRows: number;
  /** The share of cues hidden at each step, which stops the network from leaning on any one wording. */
  dropout: number;
  cueRate: number;
  measureRate: number;
  steps: number;
}

const BIAS_CUE = 0;
const CLASS_RATE = 0.004;
const SMOOTHING = 0.02;

function descend(table: Float32Array, start: number, gradient: Float64Array, rate: number): void {
  for (let at = 0; at < HIDDEN; at++) table[start + at] = (table[start + at] ?? 0) - rate * (gradient[at] ?? 0);
}

/** Stochastic gradient descent on the cross-entropy, with rates that fall to zero. */
export function fit(examples: Example[], recipe: Recipe, random: Random): Network {
  const noise = (rows: number, size: number) =>
    Float32Array.from({ length: rows * HIDDEN }, () => (random.next() - 0.5) * size);
  const network = {
    cues: new Float32Array(recipe.cueRows * HIDDEN).fill(0.5, 0, HIDDEN),
    measures: noise(random.pick(examples).features.measures.length, 0.2),
    classes: noise(recipe.classes, 1),
  };
  const hidden = new Float64Array(HIDDEN);
  const gradient = new Float64Array(HIDDEN);
  for (let step = 0; step < recipe.steps; step++) {
    const { features, labels } = random.pick(examples);
    const dropout = 2 * recipe.dropout * random.next();
    const cues = features.cues.filter(() => !random.chance(dropout));
    const { measures } = features;
    const pace = 1 - step / recipe.steps;
    const probabilities = classify(network, { cues, measures }, hidden);
    const right = labels.reduce((sum, label) => sum + (probabilities[label] ?? 0), 0);
    gradient.fill(0);
    probabilities.forEach((probability, label) => {
      const target = labels.includes(label) ? probability / right : 0;
      const error = probability - (1 - SMOOTHING) * target - SMOOTHING / recipe.classes;
      for (let at = 0; at < HIDDEN; at++)
        gradient[at] = (gradient[at] ?? 0) + error * (network.classes[label * HIDDEN + at] ?? 0);
      descend(network.classes, label * HIDDEN, hidden, error * CLASS_RATE * pace);
    });
    for (let at = 0; at < HIDDEN; at++) if (hidden[at] === 0) gradient[at] = 0;
    for (const cue of [BIAS_CUE, ...cues])
      descend(network.cues, cueStart(network.cues, cue), gradient, recipe.cueRate * pace);
    for (let at = 0; at < measures.length; at++) {
      descend(network.measures, at * HIDDEN, gradient, (measures[at] ?? 0) * recipe.measureRate * pace);
    }
  }
  return network;
}

/** What a classifier is shown: the hashes of the cues that are present, and some measures. */
export interface Features {
  cues: number[];
  measures: ArrayLike<number>;
}

export const HIDDEN = 16;

/** A classifier with one hidden layer. Each table has a row of `HIDDEN` weights for each cue, measure or class. */
export interface Network {
  /** A cue's hash picks its row. */
  cues: Float32Array;
  measures: Float32Array;
  classes: Float32Array;
}

/** Present in every input, so its row is the bias. */
export const ALWAYS = 0;

export const cueStart = (network: Network, cue: number) => (cue * HIDDEN) & (network.cues.length - 1);

export function addRow(sum: Float64Array, table: Float32Array, start: number, factor: number): void {
  for (let at = 0; at < HIDDEN; at++) sum[at] = (sum[at] as number) + factor * (table[start + at] as number);
}

/** The probability of each class. Leaves the hidden layer's values in `hidden`, for training. */
export function classify(network: Network, { cues, measures }: Features, hidden = scratch): number[] {
  hidden.fill(0);
  addRow(hidden, network.cues, cueStart(network, ALWAYS), 1);
  for (const cue of cues) addRow(hidden, network.cues, cueStart(network, cue), 1);
  for (let at = 0; at < measures.length; at++) addRow(hidden, network.measures, at * HIDDEN, measures[at] as number);
  for (let at = 0; at < HIDDEN; at++) hidden[at] = Math.max(0, hidden[at] as number);

  const odds: number[] = [];
  let total = 0;
  for (let start = 0; start < network.classes.length; start += HIDDEN) {
    let score = 0;
    for (let at = 0; at < HIDDEN; at++) score += (hidden[at] as number) * (network.classes[start + at] as number);
    const value = Math.exp(Math.max(-MAX_SCORE, Math.min(score, MAX_SCORE)));
    odds.push(value);
    total += value;
  }
  return odds.map((value) => value / total);
}

const MAX_SCORE = 200;
const scratch = new Float64Array(HIDDEN);

/** What a classifier is shown: the hashes of the cues that are present, and some measures. */
export interface Features {
  cues: number[];
  measures: ArrayLike<number>;
}

export const HIDDEN = 16;

/** A classifier with one hidden layer. Each table has a row of `HIDDEN` weights for each cue, measure or class. */
export interface Network {
  /** A cue's hash picks its row. The first row is also the bias. */
  cues: Float32Array;
  measures: Float32Array;
  classes: Float32Array;
}

const WIDTH = HIDDEN;
const MAX_SCORE = 200;
const scratch = new Float64Array(WIDTH);

export const cueStart = (table: Float32Array, cue: number) => ((cue & 0xffffff) * WIDTH) & (table.length - 1);

/** Four units at a time, which keeps their sums in registers. */
function activate(
  { cues: cueRows, measures: measureRows }: Network,
  { cues, measures }: Features,
  hidden: Float64Array,
) {
  for (let unit = 0; unit < WIDTH; unit += 4) {
    let a = cueRows[unit] as number;
    let b = cueRows[unit + 1] as number;
    let c = cueRows[unit + 2] as number;
    let d = cueRows[unit + 3] as number;
    for (let index = 0; index < cues.length; index++) {
      const at = cueStart(cueRows, cues[index] as number) + unit;
      a += cueRows[at] as number;
      b += cueRows[at + 1] as number;
      c += cueRows[at + 2] as number;
      d += cueRows[at + 3] as number;
    }
    for (let index = 0, at = unit; index < measures.length; index++, at += WIDTH) {
      const measure = measures[index] as number;
      a += measure * (measureRows[at] as number);
      b += measure * (measureRows[at + 1] as number);
      c += measure * (measureRows[at + 2] as number);
      d += measure * (measureRows[at + 3] as number);
    }
    hidden[unit] = Math.max(0, a);
    hidden[unit + 1] = Math.max(0, b);
    hidden[unit + 2] = Math.max(0, c);
    hidden[unit + 3] = Math.max(0, d);
  }
}

/** The probability of each class. Leaves the hidden layer's values in `hidden`, for training. */
export function classify(network: Network, features: Features, hidden = scratch): number[] {
  activate(network, features, hidden);
  const { classes } = network;
  const odds: number[] = [];
  let total = 0;
  for (let start = 0; start < classes.length; start += WIDTH) {
    let score = 0;
    for (let at = 0; at < WIDTH; at++) score += (hidden[at] as number) * (classes[start + at] as number);
    const value = Math.exp(Math.max(-MAX_SCORE, Math.min(score, MAX_SCORE)));
    odds.push(value);
    total += value;
  }
  for (let at = 0; at < odds.length; at++) odds[at] = (odds[at] as number) / total;
  return odds;
}

import { addScaled, dot, normalise, zeroVector } from '../text/vectors.ts';

/** A cluster as it is kept between refreshes. It holds no text. */
export interface Cluster {
  id: string;
  /** How many different intents have joined it. */
  size: number;
  /** The sum of their vectors. */
  sum: Float32Array;
}

/** Until this many intents have been seen, their average is mostly chance. */
const INTENTS_FOR_HALF_TRUST = 200;
/** Intents whose average is this long share a goal and not just a product, and that must not be taken out. */
const ONE_GOAL_LENGTH = 0.78;
const FADING_RANGE = 0.2;

/** What all of a product's intents have in common. Taking it out tells "lost card" from "new card" at a bank. */
export function commonPart(clusters: readonly Cluster[], vectors: readonly Float32Array[]): Float32Array {
  const sum = zeroVector();
  for (const cluster of clusters) addScaled(sum, cluster.sum, 1);
  for (const vector of vectors) addScaled(sum, vector, 1);
  const intents = clusters.reduce((total, cluster) => total + cluster.size, vectors.length);
  const averageLength = Math.sqrt(dot(sum, sum)) / Math.max(intents, 1);
  const strength = Math.min(1, Math.max(0, (ONE_GOAL_LENGTH - averageLength) / FADING_RANGE));
  return addScaled(zeroVector(), sum, strength / (intents + INTENTS_FOR_HALF_TRUST));
}

/** Sets `direction` to where a sum of `size` vectors points, apart from what they have in common with all others. */
export function aim(direction: Float32Array, sum: Float32Array, size: number, common: Float32Array): Float32Array {
  direction.set(sum);
  normalise(addScaled(direction, common, -size));
  return direction;
}

/** A cluster while intents are being assigned: a stored one, or a draft that may yet be dissolved. */
export class Group {
  readonly stored: Cluster | undefined;
  readonly sum = zeroVector();
  readonly direction = zeroVector();
  size = 0;
  /** The tasks that have joined in this refresh. */
  tasks = 0;

  constructor(stored?: Cluster) {
    this.stored = stored;
    if (stored) this.add(stored.sum, stored.size, 0);
  }

  add(sum: Float32Array, size: number, tasks: number): this {
    addScaled(this.sum, sum, 1);
    this.size += size;
    this.tasks += tasks;
    return this;
  }

  aim(common: Float32Array): this {
    aim(this.direction, this.sum, this.size, common);
    return this;
  }
}

import { DIMENSIONS, dot } from '../text/vectors.ts';

const WORDS = DIMENSIONS / 32;
/** Of 128 signs, unrelated vectors differ in about 64, and those alike enough to be grouped in 45 or fewer. */
const MAX_DIFFERING_SIGNS = 56;
const SIGN_MARGIN = 10;

function bitsIn(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  return (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
}

const bytesOf = (nibbles: number) => (nibbles & 0x0f0f0f0f) + ((nibbles >>> 4) & 0x0f0f0f0f);

function signWord(vector: Float32Array, word: number): number {
  let signs = 0;
  for (let at = 32 * word; at < 32 * word + 32; at++) signs = (signs << 1) | +((vector[at] as number) > 0);
  return signs;
}

export interface Match<Item> {
  item: Item;
  similarity: number;
}

/** Finds the item whose direction is nearest. Comparing signs first leaves a handful to be compared in full. */
export class NearestIndex<Item extends { direction: Float32Array }> {
  readonly items: Item[] = [];
  private readonly positions = new Map<Item, number>();
  private readonly signs: Int32Array;
  private readonly distances: Uint8Array;

  constructor(capacity: number) {
    this.signs = new Int32Array(capacity * WORDS);
    this.distances = new Uint8Array(capacity);
  }

  /** Adds an item, or takes note that its direction has changed. */
  put(item: Item): void {
    const position = this.positions.get(item) ?? this.items.push(item) - 1;
    this.positions.set(item, position);
    for (let word = 0; word < WORDS; word++) this.signs[position * WORDS + word] = signWord(item.direction, word);
  }

  nearest(direction: Float32Array, minSimilarity: number): Match<Item> | undefined {
    const limit = Math.min(this.measureDistances(direction) + SIGN_MARGIN, MAX_DIFFERING_SIGNS);
    const { items, distances } = this;
    let best: Match<Item> | undefined;
    for (let position = 0; position < items.length; position++) {
      if ((distances[position] as number) > limit) continue;
      const item = items[position] as Item;
      const similarity = dot(item.direction, direction);
      if (similarity > (best?.similarity ?? minSimilarity)) best = { item, similarity };
    }
    return best;
  }

  /** Counts the signs in which each item differs, and returns the lowest count. */
  private measureDistances(direction: Float32Array): number {
    const { signs, distances, items } = this;
    const a = signWord(direction, 0);
    const b = signWord(direction, 1);
    const c = signWord(direction, 2);
    const d = signWord(direction, 3);
    let lowest = DIMENSIONS;
    for (let position = 0, at = 0; position < items.length; position++, at += WORDS) {
      const front = bitsIn(a ^ (signs[at] as number)) + bitsIn(b ^ (signs[at + 1] as number));
      const back = bitsIn(c ^ (signs[at + 2] as number)) + bitsIn(d ^ (signs[at + 3] as number));
      const distance = Math.imul(bytesOf(front | 0) + bytesOf(back | 0), 0x01010101) >>> 24;
      distances[position] = distance;
      if (distance < lowest) lowest = distance;
    }
    return lowest;
  }
}

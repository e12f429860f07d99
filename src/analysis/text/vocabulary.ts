import { spellingOf } from './letters.ts';
import { DIMENSIONS } from './vectors.ts';

export const UNKNOWN = -1;
/** The usual length of a specific word's stored vector. */
export const WORD_LENGTH = 300;

const UNKNOWN_WORD_WEIGHT = 0.62;
const SLOTS = 1 << 18;
const NEWLINE = 10;
const BLANK = 32;

/** Finds a word's vector by its spelling. A word of another language shares the row of its English translation. */
export class Vocabulary {
  readonly vectors: Int8Array;
  /** The same bytes, four at a time. */
  readonly quads: Int32Array;
  /** Pairs of a spelling and its row, with open addressing. */
  private readonly slots = new Int32Array(2 * SLOTS).fill(UNKNOWN);
  private readonly weights: Float32Array;

  /** `words` has a line for each row of `vectors`, with that row's spellings. */
  constructor(words: string, vectors: Int8Array) {
    this.vectors = vectors;
    this.quads = new Int32Array(vectors.buffer, vectors.byteOffset, vectors.length / 4);
    this.weights = new Float32Array(vectors.length / DIMENSIONS);
    for (let start = 0, at = 0, row = 0; at < words.length; at++) {
      const code = words.charCodeAt(at);
      if (code !== BLANK && code !== NEWLINE) continue;
      const spelling = spellingOf(words, start, at);
      const slot = this.slotOf(spelling);
      if (this.slots[slot] === UNKNOWN) {
        this.slots[slot] = spelling;
        this.slots[slot + 1] = row;
      }
      start = at + 1;
      if (code === NEWLINE) row++;
    }
  }

  rowOf(spelling: number): number {
    return this.slots[this.slotOf(spelling) + 1] ?? UNKNOWN;
  }

  /** How much a word says about the subject: the length of its vector, near 1 for a specific noun. */
  weightOf(row: number): number {
    if (row === UNKNOWN) return UNKNOWN_WORD_WEIGHT;
    this.weights[row] ||= Math.hypot(...this.vectors.subarray(row * DIMENSIONS, (row + 1) * DIMENSIONS)) / WORD_LENGTH;
    return this.weights[row] ?? 0;
  }

  private slotOf(spelling: number): number {
    let slot = 2 * (spelling % SLOTS);
    while (this.slots[slot] !== spelling && this.slots[slot] !== UNKNOWN) slot = (slot + 2) % (2 * SLOTS);
    return slot;
  }
}

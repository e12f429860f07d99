import type { Token } from './tokens.ts';
import { DIMENSIONS, zeroVector } from './vectors.ts';
import { UNKNOWN, type Vocabulary } from './vocabulary.ts';

/** A stored vector is read four dimensions at a time, as a 32-bit number. */
const QUADS = DIMENSIONS / 4;
/** The sums are kept in 16 bits, two to a number, which leaves room for this many words. */
const MAX_WORDS = 256;
const UNKNOWN_WORD_STEP = 16;

const starts = new Int32Array(MAX_WORDS);

/** An unknown word gets a direction of its own from its spelling, so that a repeated name still counts as shared. */
export function addUnknownWord(sum: Float32Array, spelling: number, weight: number): void {
  const step = weight * UNKNOWN_WORD_STEP;
  for (let at = 0, bits = spelling; at < sum.length; at++) {
    bits = (Math.imul(bits, 1664525) + 1013904223) | 0;
    sum[at] = (sum[at] as number) + ((bits >> 31) | 1) * step;
  }
}

/** The sum of the vectors of at most 256 words. */
export function sumOfWords(tokens: readonly Token[], { quads }: Vocabulary): Float32Array {
  const sum = zeroVector();
  let count = 0;
  for (const token of tokens) if (token.row !== UNKNOWN) starts[count++] = token.row * QUADS;
  const bias = 128 * count;
  for (let quad = 0, at = 0; at < sum.length; quad++, at += 4) {
    let even = 0;
    let odd = 0;
    for (let word = 0; word < count; word++) {
      // Made unsigned, the bytes add up side by side without borrowing from each other.
      const bytes = (quads[(starts[word] as number) + quad] as number) ^ 0x80808080;
      even = (even + (bytes & 0x00ff00ff)) | 0;
      odd = (odd + ((bytes >>> 8) & 0x00ff00ff)) | 0;
    }
    sum[at] = (even & 0xffff) - bias;
    sum[at + 1] = (odd & 0xffff) - bias;
    sum[at + 2] = (even >>> 16) - bias;
    sum[at + 3] = (odd >>> 16) - bias;
  }
  for (const token of tokens) if (token.isWord && token.row === UNKNOWN) addUnknownWord(sum, token.spelling, 1);
  return sum;
}

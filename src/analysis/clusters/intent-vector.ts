import { spellingOf } from '../text/letters.ts';
import { type Token, tokenise } from '../text/tokens.ts';
import { normalise, zeroVector } from '../text/vectors.ts';
import { UNKNOWN, type Vocabulary } from '../text/vocabulary.ts';
import { addUnknownWord } from '../text/word-sum.ts';

const MAX_TOKENS = 48;

function addStoredWord(sum: Float32Array, row: number, weight: number, { vectors }: Vocabulary): void {
  const start = row * sum.length;
  for (let at = 0; at < sum.length; at++) sum[at] = (sum[at] as number) + weight * (vectors[start + at] as number);
}

/**
 * An intent's meaning, of length 1. Each word counts once, and nouns are toned down,
 * because "book a hotel in Rome" has more in common with "book a hotel in Oslo" than with "the weather in Rome".
 */
export function intentVector(intent: string, vocabulary: Vocabulary): Float32Array {
  const tokens: Token[] = [];
  tokenise(intent, 0, MAX_TOKENS, vocabulary, tokens);
  const vector = zeroVector();
  const seen: number[] = [];
  for (const token of tokens) {
    if (!token.isWord || seen.includes(token.spelling)) continue;
    seen.push(token.spelling);
    const weight = 1 / Math.sqrt(vocabulary.weightOf(token.row));
    if (token.row === UNKNOWN) addUnknownWord(vector, token.spelling, weight);
    else addStoredWord(vector, token.row, weight, vocabulary);
  }
  // Without words, it is like nothing but itself.
  if (seen.length === 0) addUnknownWord(vector, spellingOf(intent), 1);
  normalise(vector);
  return vector;
}

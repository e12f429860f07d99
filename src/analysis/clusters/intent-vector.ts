import { addWord } from '../text/passage.ts';
import { type Token, tokenise } from '../text/tokens.ts';
import { normalise, zeroVector } from '../text/vectors.ts';
import type { Vocabulary } from '../text/vocabulary.ts';

const MAX_TOKENS = 48;

/**
 * An intent's meaning, of length 1, or 0 when it has no words. Each word counts once, and nouns are toned down,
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
    addWord(vector, token, 1 / Math.sqrt(vocabulary.weightOf(token.row)), vocabulary);
  }
  normalise(vector);
  return vector;
}

import { type Token, tokenise } from './tokens.ts';
import { normalise } from './vectors.ts';
import { type Vocabulary, WORD_LENGTH } from './vocabulary.ts';
import { sumOfWords } from './word-sum.ts';

/** A message, a reply or an intent, as the models see it. */
export interface Passage {
  tokens: Token[];
  /** What it is about: a vector of length 1, or 0 when it has no words. */
  meaning: Float32Array;
  /** How much it says: the length of the sum of its words' vectors. */
  substance: number;
  /** False when most of its words are unknown, as in a language that the vocabulary lacks. */
  isLegible: boolean;
}

/** People say what they want and how it is going before or after what they paste, so a long text's middle is skipped. */
const HEAD_TOKENS = 28;
const TAIL_CHARACTERS = 60;
const MAX_TOKENS = 48;
const REPLY_TOKENS = 24;
const WORDS_TO_JUDGE_LEGIBILITY = 3;

function passageOf(tokens: Token[], vocabulary: Vocabulary): Passage {
  const meaning = sumOfWords(tokens, vocabulary);
  let words = 0;
  let known = 0;
  for (const token of tokens) {
    if (!token.isWord) continue;
    words++;
    if (token.isKnown) known++;
  }
  const substance = normalise(meaning) / WORD_LENGTH;
  return { tokens, meaning, substance, isLegible: words < WORDS_TO_JUDGE_LEGIBILITY || 2 * known >= words };
}

export function readMessage(text: string, vocabulary: Vocabulary): Passage {
  const tokens: Token[] = [];
  const stop = tokenise(text, 0, HEAD_TOKENS, vocabulary, tokens);
  const tail = text.length - TAIL_CHARACTERS;
  tokenise(text, tail > stop ? Math.max(tail, text.indexOf(' ', tail)) : stop, MAX_TOKENS, vocabulary, tokens);
  return passageOf(tokens, vocabulary);
}

export function readReply(text: string, vocabulary: Vocabulary): Passage {
  const tokens: Token[] = [];
  tokenise(text, 0, REPLY_TOKENS, vocabulary, tokens);
  return passageOf(tokens, vocabulary);
}

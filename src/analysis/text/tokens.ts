import { APOSTROPHE, DIGIT, kindOf, LETTER, MARK, QUOTE, SPACE, spellingOf, UNSPACED } from './letters.ts';
import { UNKNOWN, type Vocabulary } from './vocabulary.ts';

export interface Token {
  /** The hash of the word or mark. Every number and code has the same one. */
  spelling: number;
  /** The row of the word's vector, or of its stem's. */
  row: number;
  isWord: boolean;
  /** Whether the word as a whole is in the vocabulary. */
  isKnown: boolean;
  isQuoted: boolean;
}

const NUMBER = spellingOf('0');
const LONGEST_UNSPACED_WORD = 4;
const SHORTEST_STEM = 4;
const LONGEST_ENDING = 4;

const kindAt = (text: string, at: number) => (at >= 0 && at < text.length ? kindOf(text.charCodeAt(at)) : SPACE);

function endOfSpacedWord(text: string, start: number): number {
  let end = start + 1;
  for (; end < text.length; end++) {
    const kind = kindOf(text.charCodeAt(end));
    if (kind !== LETTER && kind !== DIGIT && !(kind === APOSTROPHE && kindAt(text, end + 1) === LETTER)) break;
  }
  return end;
}

function endOfUnspacedWord(text: string, start: number, vocabulary: Vocabulary): number {
  let end = Math.min(start + LONGEST_UNSPACED_WORD, text.length);
  while (end > start + 1 && vocabulary.rowOf(spellingOf(text, start, end)) === UNKNOWN) end--;
  return end;
}

function stemRow(text: string, start: number, end: number, vocabulary: Vocabulary): number {
  for (let cut = end - 1; cut >= Math.max(start + SHORTEST_STEM, end - LONGEST_ENDING); cut--) {
    const row = vocabulary.rowOf(spellingOf(text, start, cut));
    if (row !== UNKNOWN) return row;
  }
  return UNKNOWN;
}

function hasDigit(text: string, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (kindAt(text, at) === DIGIT) return true;
  return false;
}

function wordToken(text: string, start: number, end: number, isQuoted: boolean, vocabulary: Vocabulary): Token {
  const spelling = spellingOf(text, start, end);
  const row = vocabulary.rowOf(spelling);
  if (row !== UNKNOWN) return { spelling, row, isWord: true, isKnown: true, isQuoted };
  if (hasDigit(text, start, end)) return { spelling: NUMBER, row, isWord: false, isKnown: false, isQuoted };
  return { spelling, row: stemRow(text, start, end, vocabulary), isWord: true, isKnown: false, isQuoted };
}

/** Adds the words and marks of `text` from `start` on, until there are `limit` tokens. Returns where it stopped. */
export function tokenise(text: string, start: number, limit: number, vocabulary: Vocabulary, tokens: Token[]): number {
  let isQuoted = false;
  let at = start;
  while (at < text.length && tokens.length < limit) {
    const kind = kindAt(text, at);
    let end = at + 1;
    if (kind === LETTER || kind === DIGIT || kind === UNSPACED) {
      end = kind === UNSPACED ? endOfUnspacedWord(text, at, vocabulary) : endOfSpacedWord(text, at);
      tokens.push(wordToken(text, at, end, isQuoted, vocabulary));
    } else if (kind === MARK) {
      tokens.push({ spelling: spellingOf(text, at, end), row: UNKNOWN, isWord: false, isKnown: false, isQuoted });
    } else if (kind === QUOTE || kind === APOSTROPHE) {
      // The marks in 27" and students' open no quotation.
      const before = kindAt(text, at - 1);
      isQuoted = !isQuoted && before !== LETTER && before !== DIGIT;
    }
    at = end;
  }
  return at;
}

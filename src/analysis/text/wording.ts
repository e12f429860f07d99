import { mix, spellingsOf } from './letters.ts';
import type { Token } from './tokens.ts';
import { UNKNOWN } from './vocabulary.ts';

const [START, END, QUOTATION] = [1, 2, 3];
/** The same word is another cue after a "not", and before a "but". */
const [PLAIN, NEGATED, CONCEDED] = [4, 5, 6];

const LONG_TEXT_TOKENS = 30;
const NEGATIONS = spellingsOf(
  'not no never nothing dont doesnt didnt isnt wasnt cant wont hasnt havent arent nicht pas nao',
);
const CONTRASTS = spellingsOf('but however pero aber');

/** Words and word pairs. A quotation counts as one word, because it is not the writer who says it. */
export function wordingCues(tokens: readonly Token[]): number[] {
  const contrast = tokens.findLastIndex((token) => CONTRASTS.has(token.spelling) && !token.isQuoted);
  const cues: number[] = [];
  let previous = START;
  let isNegated = false;
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at] as Token;
    const spelling = token.isQuoted ? QUOTATION : token.spelling;
    if (spelling === QUOTATION && previous === QUOTATION) continue;
    if (!token.isWord || at === contrast) isNegated = false;
    const scope = isNegated ? NEGATED : at < contrast ? CONCEDED : PLAIN;
    // A word's row stands for it where there is one, so that its translations share what was learnt about it.
    cues.push(mix(previous, spelling), mix(scope, token.isQuoted || token.row === UNKNOWN ? spelling : token.row));
    isNegated ||= NEGATIONS.has(spelling);
    previous = spelling;
  }
  cues.push(mix(previous, END));
  // A pasted log repeats itself, which must not drown what the user says about it.
  return tokens.length > LONG_TEXT_TOKENS ? [...new Set(cues)] : cues;
}

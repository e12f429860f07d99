import { mix, spellingsOf } from './letters.ts';
import type { Token } from './tokens.ts';
import { UNKNOWN } from './vocabulary.ts';

const [START, END, QUOTATION] = [1, 2, 3];
/** The same word is another cue after a "not", before a "but", and in a clause that asks for something. */
const [PLAIN, NEGATED, CONCEDED, REQUESTED] = [4, 5, 6, 7];

const LONG_TEXT_TOKENS = 30;
const NEGATIONS = spellingsOf(
  'not no never nothing dont doesnt didnt isnt wasnt cant wont hasnt havent arent nicht pas nao',
);
const REQUESTS =
  spellingsOf(`write draft compose add include mention make create generate translate explain describe list show
  find search rewrite rephrase summarize summarise change replace rename name title label remove delete use set mark sort
  print log say end start define suggest recommend compare convert count plot assign reply`);
const CLAUSE_ENDS = spellingsOf('. , ! ?');
const CLAUSE_OPENERS = spellingsOf('. , ! ? : ; please pls now also and then');
const CONTRASTS = spellingsOf('but however pero aber');

/** Words and word pairs. A quotation counts as one word, because it is not the writer who says it. */
export function wordingCues(tokens: readonly Token[]): number[] {
  const contrast = tokens.findLastIndex((token) => CONTRASTS.has(token.spelling) && !token.isQuoted);
  const cues: number[] = [];
  let previous = START;
  let isNegated = false;
  let isRequested = false;
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at] as Token;
    const spelling = token.isQuoted ? QUOTATION : token.spelling;
    if (spelling === QUOTATION && previous === QUOTATION) continue;
    if (!token.isWord || at === contrast) isNegated = false;
    if (CLAUSE_ENDS.has(spelling)) isRequested = false;
    const scope = isRequested ? REQUESTED : isNegated ? NEGATED : at < contrast ? CONCEDED : PLAIN;
    const pair = mix(previous, spelling);
    // A word's row stands for it where there is one, so that its translations share what was learnt about it.
    cues.push(
      isRequested ? mix(pair, scope) : pair,
      mix(scope, token.isQuoted || token.row === UNKNOWN ? spelling : token.row),
    );
    isNegated ||= NEGATIONS.has(spelling);
    isRequested ||= (previous === START || CLAUSE_OPENERS.has(previous)) && REQUESTS.has(spelling);
    previous = spelling;
  }
  cues.push(mix(previous, END));
  // A pasted log repeats itself, which must not drown what the user says about it.
  return tokens.length > LONG_TEXT_TOKENS ? [...new Set(cues)] : cues;
}

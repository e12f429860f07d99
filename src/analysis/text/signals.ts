import type { TextSignal } from './conversation.ts';
import { mix, spellingOf } from './letters.ts';
import { classify, type Features, type Network } from './network.ts';
import type { Passage } from './passage.ts';
import type { Token } from './tokens.ts';
import { UNKNOWN } from './vocabulary.ts';

export const SIGNAL_CLASSES = ['none', 'delight', 'helped', 'frustration', 'confusion', 'wants_human'] as const;

/** Signals that point the same way share their probability, so doubt between two of them loses neither. */
const POLARITIES: TextSignal[][] = [
  ['delight', 'helped'],
  ['frustration', 'confusion', 'wants_human'],
];
const SIGNAL_CONFIDENCE = 0.65;
const FAILURE_CONFIDENCE = 0.8;

const [START, END, QUOTATION, NEGATED, CONTRASTED, MEANING, OPENING, LENGTH] = [1, 2, 3, 4, 5, 6, 7, 8];
const spellings = (words: string) => new Set(words.split(' ').map((word) => spellingOf(word)));
const NEGATIONS = spellings(
  'not no never nothing dont doesnt didnt isnt wasnt cant wont hasnt havent arent nicht pas nao',
);
const CONTRASTS = spellings('but however though except pero mais aber mas');

/** Words and word pairs. A quotation counts as one word, because it is not the writer who says it. */
export function wordingCues(tokens: readonly Token[]): number[] {
  const cues: number[] = [];
  let previous = START;
  let scope = 0;
  for (const token of tokens) {
    const spelling = token.isQuoted ? QUOTATION : token.spelling;
    if (spelling === QUOTATION && previous === QUOTATION) continue;
    cues.push(mix(previous, spelling));
    if (!token.isWord) scope = 0;
    cues.push(token.isQuoted || token.row === UNKNOWN ? mix(scope, spelling) : mix(MEANING + scope * 16, token.row));
    if (NEGATIONS.has(spelling)) scope = NEGATED;
    else if (CONTRASTS.has(spelling)) cues.push(mix(CONTRASTED, 0));
    previous = spelling;
  }
  cues.push(mix(previous, END));
  return cues;
}

/** `isOpening`: nothing has been answered yet, so "it doesn't work" states the problem and judges no reply. */
export function signalFeatures({ tokens, meaning }: Passage, isOpening: boolean): Features {
  const cues = wordingCues(tokens);
  cues.push(mix(LENGTH, Math.clz32(tokens.length)));
  if (isOpening) cues.push(mix(OPENING, 0));
  return { cues, measures: meaning };
}

export function signalsOf(message: Passage, isOpening: boolean, network: Network): TextSignal[] {
  if (message.tokens.length === 0 || !message.isLegible) return [];
  const probabilities = classify(network, signalFeatures(message, isOpening));
  if ((probabilities[0] ?? 1) > 1 - SIGNAL_CONFIDENCE) return [];
  const probability = (signal: TextSignal) => probabilities[(SIGNAL_CLASSES as readonly string[]).indexOf(signal)] ?? 0;
  return POLARITIES.flatMap((signals) => {
    const total = signals.reduce((sum, signal) => sum + probability(signal), 0);
    return total < SIGNAL_CONFIDENCE ? [] : signals.filter((signal) => probability(signal) >= total / 3);
  });
}

export const failureFeatures = ({ tokens }: Passage): Features => ({ cues: wordingCues(tokens), measures: [] });

/** A reply without one of these is not worth the classifier's time. */
const TROUBLE =
  /error|erreur|erro|fehler|ошибк|错误|エラー|fail|wrong|unable|n[o'’]t (?:able|be|respond)|couldn|can['’]t|cannot|unavailable|timed? ?out|trouble|technical|problem|issue|down|limit/i;

/** Whether the AI says that it, or one of its tools, failed. Explaining the user's own error does not count. */
export function admitsFailure(text: string, reply: Passage, network: Network): boolean {
  return TROUBLE.test(text) && (classify(network, failureFeatures(reply))[1] ?? 0) >= FAILURE_CONFIDENCE;
}

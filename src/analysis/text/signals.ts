import type { TextSignal } from './conversation.ts';
import { mix } from './letters.ts';
import type { TextModel } from './model.ts';
import { classify, type Features, type Network } from './network.ts';
import { type Passage, readReply } from './passage.ts';
import { wordingCues } from './wording.ts';

export const SIGNAL_CLASSES = ['none', 'delight', 'helped', 'frustration', 'confusion', 'wants_human'] as const;

/** Signals that point the same way share their probability, so doubt between two of them loses neither. */
const POLARITIES: { signals: TextSignal[]; confidence: number }[] = [
  // Wrong praise makes a task a success whatever else went wrong, so it needs more certainty.
  { signals: ['delight', 'helped'], confidence: 0.7 },
  { signals: ['frustration', 'confusion', 'wants_human'], confidence: 0.6 },
];
const FAILURE_CONFIDENCE = 0.8;

const [OPENING, LENGTH, WHOLE] = [-1, -2, -3];
/** So short a message is an idiom: "huh?" alone means what neither of its parts does. */
const IDIOM_TOKENS = 3;

/** `isOpening`: nothing has been answered yet, so "it doesn't work" states the problem and judges no reply. */
export function signalFeatures({ tokens, meaning }: Passage, isOpening: boolean): Features {
  const cues = wordingCues(tokens);
  cues.push(mix(LENGTH, Math.clz32(tokens.length)));
  if (tokens.length <= IDIOM_TOKENS) cues.push(cues.reduce(mix, WHOLE));
  if (isOpening) cues.push(mix(OPENING, 0));
  return { cues, measures: meaning };
}

export function signalsOf(message: Passage, isOpening: boolean, network: Network): TextSignal[] {
  if (message.tokens.length === 0 || !message.isLegible) return [];
  const probabilities = classify(network, signalFeatures(message, isOpening));
  if ((probabilities[0] ?? 1) > 0.5) return [];
  const probability = (signal: TextSignal) => probabilities[(SIGNAL_CLASSES as readonly string[]).indexOf(signal)] ?? 0;
  return POLARITIES.flatMap(({ signals, confidence }) => {
    const total = signals.reduce((sum, signal) => sum + probability(signal), 0);
    return total < confidence ? [] : signals.filter((signal) => probability(signal) >= total / 3);
  });
}

export const failureFeatures = ({ tokens }: Passage): Features => ({ cues: wordingCues(tokens), measures: [] });

/** A reply without one of these is not worth the classifier's time. */
const TROUBLE =
  /error|erreur|erro|fehler|ошибк|错误|エラー|fail|wrong|unable|n[o'’]t (?:able|be|respond)|couldn|can['’]t|cannot|unavailable|timed? ?out|trouble|technical|problem|issue|down|limit/i;

/** Whether the AI says that it, or one of its tools, failed. Explaining the user's own error does not count. */
export function admitsFailure(reply: string, { failure, vocabulary }: TextModel): boolean {
  if (!TROUBLE.test(reply)) return false;
  return (classify(failure, failureFeatures(readReply(reply, vocabulary)))[1] ?? 0) >= FAILURE_CONFIDENCE;
}

import type { TextSignal } from './conversation.ts';
import { mix } from './letters.ts';
import type { TextModel } from './model.ts';
import { classify, type Features, type Network } from './network.ts';
import { type Passage, readReply } from './passage.ts';
import { wordingCues } from './wording.ts';

export const SIGNAL_CLASSES = ['none', 'delight', 'helped', 'frustration', 'confusion', 'wants_human'] as const;

/** Signals that point the same way share their probability, so doubt between two of them loses neither. */
const POLARITIES: TextSignal[][] = [
  ['delight', 'helped'],
  ['frustration', 'confusion', 'wants_human'],
];
/** A signal decides its task's outcome, and a wrong outcome is worse than an unknown one. */
const SIGNAL_CONFIDENCE = 0.75;
const FAILURE_CONFIDENCE = 0.8;

const [SITUATION, LENGTH, WHOLE] = [-1, -2, -3];
/** So short a message is an idiom: "huh?" alone means what neither of its parts does. */
const IDIOM_TOKENS = 3;

/**
 * What a message follows. In the one that opens a chat, or that answers "what is the matter?", the words
 * "it doesn't work" state the problem; after a reply they judge that reply.
 */
const SITUATIONS = ['opening', 'asked', 'answered'] as const;
export type Situation = (typeof SITUATIONS)[number];

const ASKS_FOR_DETAILS =
  /(?:^|[.!?,] )(?:and )?(?:what|which|who|where|when|how (?:many|much|long)|do you want)\b(?! else)[^.!?]*\?$/i;

export function situationAfter(reply: string | undefined): Situation {
  if (reply === undefined) return 'opening';
  return reply.endsWith('?') && ASKS_FOR_DETAILS.test(reply) ? 'asked' : 'answered';
}

export function signalFeatures({ tokens, meaning }: Passage, situation: Situation): Features {
  const cues = wordingCues(tokens);
  cues.push(mix(LENGTH, Math.clz32(tokens.length)));
  if (tokens.length <= IDIOM_TOKENS) cues.push(cues.reduce(mix, WHOLE));
  if (situation !== 'answered') cues.push(mix(SITUATION, SITUATIONS.indexOf(situation)));
  return { cues, measures: meaning };
}

export function signalsOf(message: Passage, situation: Situation, network: Network): TextSignal[] {
  if (message.tokens.length === 0 || !message.isLegible) return [];
  const probabilities = classify(network, signalFeatures(message, situation));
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
export function admitsFailure(reply: string, { failure, vocabulary }: TextModel): boolean {
  if (!TROUBLE.test(reply)) return false;
  return (classify(failure, failureFeatures(readReply(reply, vocabulary)))[1] ?? 0) >= FAILURE_CONFIDENCE;
}

import { classify, type Features, type Network } from './network.ts';
import type { Passage } from './passage.ts';
import { wordingCues } from './wording.ts';

/** The kinds of work that the classifier tells apart. */
export const CATEGORIES = [
  'writing',
  'coding',
  'analysis',
  'question',
  'planning',
  'support',
  'booking',
  'operations',
  'translation',
  'design',
  'small_talk',
] as const;

export const OTHER_CATEGORY = 'other';

const CATEGORY_CONFIDENCE = 0.4;

export const categoryFeatures = ({ tokens, meaning }: Passage): Features => ({
  cues: wordingCues(tokens),
  measures: meaning,
});

export function categoryOf(request: Passage, network: Network): string {
  if (!request.isLegible || !request.tokens.some((token) => token.isKnown)) return OTHER_CATEGORY;
  const probabilities = classify(network, categoryFeatures(request));
  const best = Math.max(...probabilities);
  return (best >= CATEGORY_CONFIDENCE && CATEGORIES[probabilities.indexOf(best)]) || OTHER_CATEGORY;
}

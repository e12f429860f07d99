import type { Network } from './network.ts';
import type { Vocabulary } from './vocabulary.ts';

export const NETWORK_NAMES = ['boundary', 'signal', 'failure', 'category'] as const;
export type NetworkName = (typeof NETWORK_NAMES)[number];

export interface TextModel extends Record<NetworkName, Network> {
  vocabulary: Vocabulary;
}

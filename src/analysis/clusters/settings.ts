import type { z } from 'zod';
import { count, section, share } from '../../config/values.ts';

export const clusterSettings = section({
  similarity: share(0.45).describe(
    'How alike an intent and a cluster must be; higher gives more and narrower clusters.',
  ),
  minTasks: count(2).describe('How many tasks must share a goal before they form a cluster.'),
  maxClusters: count(2000).describe('The most clusters that are kept; beyond it, tasks only join the existing ones.'),
});

export type ClusterSettings = z.infer<typeof clusterSettings>;

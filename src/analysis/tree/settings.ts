import type { z } from 'zod';
import { duration, section } from '../../config/values.ts';

export const treeSettings = section({
  maxClockSkew: duration('1d').describe(
    "A span that ends further than this from its trace's root has no duration and moves no start or end time.",
  ),
});

export type TreeSettings = z.infer<typeof treeSettings>;

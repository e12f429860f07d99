import { z } from 'zod';
import { count, duration, section, share } from '../../config/values.ts';

const ratio = (fallback: number) => z.coerce.number().gt(1).default(fallback);

export const findingSettings = section({
  baselineRuns: count(300).describe("How many of an agent's latest completed runs make its baseline."),
  minSamples: count(20).describe('A count or a duration is compared with its baseline only from this many samples.'),
  toolCallRatio: ratio(2).describe(
    'An unusual number of tool calls is at least this many times more or fewer than usual.',
  ),
  toolCallDifference: count(3).describe(
    'An unusual number of tool calls differs from the usual one by at least this many.',
  ),
  chunkRatio: ratio(3).describe('A retrieval is short when it returns this many times fewer chunks than usual.'),
  durationRatio: ratio(4).describe(
    'A step that is far too fast or slow is at least this many times faster or slower than usual.',
  ),
  durationDifference: duration('20ms').describe(
    'A step that is far too fast or slow differs from its usual duration by at least this.',
  ),
  decisionMargin: share(0.02).describe(
    'A decision is close when its score is within this of its threshold, or this share of a threshold above 1.',
  ),
});

export type FindingSettings = z.infer<typeof findingSettings>;

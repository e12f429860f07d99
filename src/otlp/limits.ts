import type { z } from 'zod';
import { count, section } from '../config/values.ts';

const MIB = 1 << 20;

/** Messages within messages, counted from the span: a nested array takes two levels and a nested map three. */
export const MAX_DEPTH = 100;
/** Names and attribute keys are cut to this many bytes. */
export const MAX_LABEL_BYTES = 4096;

export const limitSettings = section({
  requestBytes: count(64 * MIB).describe('The largest request, after decompression.'),
  spanBytes: count(4 * MIB).describe('The largest stored span. A larger one has its longest values cut to fit.'),
  valueBytes: count(MIB).describe('The longest stored value. A longer one loses its inline media, then its middle.'),
  attributes: count(20_000).describe(
    'The most attributes of one span, with those of its events, links and nested maps.',
  ),
  pendingBytes: count(64 * MIB).describe('How much may wait to be stored before senders are told to retry later.'),
});

export type Limits = z.output<typeof limitSettings>;

import { z } from 'zod';
import { section, structured } from '../../config/values.ts';

const rate = z.number().nonnegative();
const modelPrice = z.strictObject({
  input: rate,
  output: rate.default(0),
  cache_read: rate.optional(),
  cache_write: rate.optional(),
});

export const priceSettings = section({
  models: structured(z.record(z.string(), modelPrice))
    .default({})
    .describe(
      'Your own prices by model name, in US dollars per million tokens (input, output, cache_read, cache_write); they win over the built-in ones.',
    ),
});

export type PriceSettings = z.infer<typeof priceSettings>;

import type { Tokens } from '../../spans/facts.ts';
import type { SpanView } from './span-view.ts';

/** Far above any model's context, and low enough that sums stay exact. */
const MAX_TOKENS = 2 ** 32 - 1;

export interface TokenCounts {
  input?: number | undefined;
  output?: number | undefined;
  total?: number | undefined;
  cacheRead?: number | undefined;
  cacheWrite?: number | undefined;
  reasoning?: number | undefined;
  /** The emitter is known to leave the cache out of `input`. */
  inputExcludesCache?: boolean;
}

export const tokenCounts = (span: SpanView): TokenCounts => ({
  input: span.number('inputTokens'),
  output: span.number('outputTokens'),
  total: span.number('totalTokens'),
  cacheRead: span.number('cacheReadTokens'),
  cacheWrite: span.number('cacheWriteTokens'),
  reasoning: span.number('reasoningTokens'),
  inputExcludesCache: false,
});

/** Brings counts to one meaning: input includes the cache, and output includes reasoning. */
export function toTokens(counts: TokenCounts): Tokens | undefined {
  let input = count(counts.input);
  let output = count(counts.output);
  const cacheRead = count(counts.cacheRead);
  const cacheWrite = count(counts.cacheWrite);
  const reasoning = count(counts.reasoning);
  const cache = cacheRead + cacheWrite;
  // A part that is larger than its whole, or a total that only adds up with it, was counted apart.
  const uncounted = count(counts.total) - input - output;
  if (counts.inputExcludesCache || cache > input || uncounted === cache) input += cache;
  if (reasoning > output || (uncounted === reasoning && uncounted !== cache)) output += reasoning;

  if (cacheWrite > 0) return [input, output, cacheRead, cacheWrite];
  if (cacheRead > 0) return [input, output, cacheRead];
  return input + output > 0 ? [input, output] : undefined;
}

const count = (value: number | undefined): number =>
  value !== undefined && value > 0 && value <= MAX_TOKENS ? Math.round(value) : 0;

import { calcPrice, type ModelPrice, type PriceCalculation } from '@pydantic/genai-prices';
import { LRUCache } from 'lru-cache';
import type { Tokens } from '../../spans/facts.ts';
import type { PriceSettings } from './settings.ts';

export interface PricedUsage {
  model: string;
  provider: string;
  tokens: Tokens;
  timeMs: number;
  /** The cost that the emitter states. */
  stated: number | undefined;
}

/** The cost of one call in US dollars, or null when its model has no price. */
export type PriceList = (usage: PricedUsage) => number | null;

/** Prices change by the day, and for a few models by the time of day, on the half hour. */
const PERIOD_MS = 30 * 60_000;
const MAX_CACHED = 2000;
const DATE_SUFFIX = /[-@]\d{4}-?\d{2}-?\d{2}$/;
const BEDROCK_ID = /^(?:[a-z]{2,6}\.)?(?:anthropic|amazon|meta|mistral|cohere|deepseek|openai|qwen)\./;

/** Make one and keep it: a look-up in the price library costs more than all other work on a span, so rates are cached. */
export function createPriceList({ models }: PriceSettings): PriceList {
  const own = new Map<string, ModelPrice>(
    Object.entries(models).map(([model, price]) => [
      model,
      {
        input_mtok: price.input,
        output_mtok: price.output,
        cache_read_mtok: price.cache_read,
        cache_write_mtok: price.cache_write,
      },
    ]),
  );
  const cache = new LRUCache<string, { rates: ModelPrice | undefined }>({ max: MAX_CACHED });
  // Calls in a row nearly always use one model, and comparing is cheaper than building a key.
  let last: { period: number; provider: string; model: string; rates: ModelPrice | undefined } | undefined;

  function listedRates(period: number, provider: string, model: string): ModelPrice | undefined {
    const key = `${period} ${provider} ${model}`;
    let known = cache.get(key);
    if (!known) {
      known = { rates: lookUp(model, provider, new Date(period * PERIOD_MS))?.model_price };
      cache.set(key, known);
    }
    return known.rates;
  }

  return ({ model, provider, tokens, timeMs, stated }) => {
    const ownRates = own.size > 0 ? (own.get(model) ?? own.get(model.replace(DATE_SUFFIX, ''))) : undefined;
    if (ownRates) return costAt(ownRates, tokens);
    if (stated !== undefined) return stated;
    const period = Math.floor(timeMs / PERIOD_MS);
    if (last?.period !== period || last.model !== model || last.provider !== provider) {
      last = { period, provider, model, rates: listedRates(period, provider, model) };
    }
    return last.rates ? costAt(last.rates, tokens) : null;
  };
}

/** Emitters name the provider loosely, or put it in front of the model, so several readings are tried. */
function lookUp(model: string, provider: string, timestamp: Date): PriceCalculation | undefined {
  if (!model) return undefined;
  const slash = model.indexOf('/');
  const bare = model.slice(model.lastIndexOf('/') + 1);
  const readings: [model: string, providerId: string | undefined][] = [
    [model, provider],
    [model, provider.split('.')[0]],
    [bare, BEDROCK_ID.test(bare) ? 'aws' : provider],
    [model.slice(slash + 1), slash === -1 ? undefined : model.slice(0, slash)],
    [bare, bare.startsWith('text-embedding-') ? 'openai' : undefined],
  ];
  for (const [name, providerId] of readings) {
    const price = calcPrice({}, name, providerId ? { providerId, timestamp } : { timestamp });
    if (price) return price;
  }
  return undefined;
}

function costAt(rates: ModelPrice, [input, output, cacheRead = 0, cacheWrite = 0]: Tokens): number {
  // A long request is charged at its tier's rate for all of its tokens.
  const rate = (price: ModelPrice[string]) =>
    typeof price === 'object' ? (price.tiers.findLast((tier) => input > tier.start)?.price ?? price.base) : price;
  const inputRate = rate(rates.input_mtok) ?? 0;
  const perMillion =
    (input - cacheRead - cacheWrite) * inputRate +
    cacheRead * (rate(rates.cache_read_mtok) ?? inputRate) +
    cacheWrite * (rate(rates.cache_write_mtok) ?? inputRate) +
    output * (rate(rates.output_mtok) ?? 0);
  return perMillion / 1e6 + (rate(rates.requests_kcount) ?? 0) / 1000;
}

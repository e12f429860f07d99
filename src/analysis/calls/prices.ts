import type { Tokens } from '../../spans/facts.ts';
import type { PriceSettings } from './settings.ts';

/** The cost of one call in US dollars, or null when its model has no price. */
export type PriceList = (model: string, provider: string, tokens: Tokens, timeMs: number) => number | null;

/** Make one and keep it: it caches each model's rates. */
export declare function createPriceList(settings: PriceSettings): PriceList;

import type { SpanTree } from '../tree/index.ts';
import type { PriceList } from './prices.ts';
import type { Calls } from './types.ts';

export { createPriceList, type PriceList } from './prices.ts';
export { totalUsage } from './total-usage.ts';
export type { AiCall, Calls, ToolCall, UsageTotals } from './types.ts';

/** The AI calls and tool calls that a tree's spans record, each once. */
export declare function findCalls(tree: SpanTree, prices: PriceList): Calls;

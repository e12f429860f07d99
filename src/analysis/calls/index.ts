import type { SpanTree } from '../tree/index.ts';
import { findAiCalls } from './ai-calls.ts';
import { linkTools } from './link-tools.ts';
import type { PriceList } from './prices.ts';
import { findScopes } from './scopes.ts';
import { findToolSpans } from './tool-spans.ts';
import type { Calls } from './types.ts';

export { createPriceList, type PriceList } from './prices.ts';
export { totalUsage } from './total-usage.ts';
export type { AiCall, Calls, Scopes, ToolCall, UsageTotals } from './types.ts';

/** The AI calls and tool calls that a tree's spans record, each once. */
export function findCalls({ nodes }: SpanTree, prices: PriceList): Calls {
  const scopes = findScopes(nodes);
  const ai = findAiCalls(nodes, scopes, prices);
  return { ai, tools: linkTools(ai, findToolSpans(nodes, scopes), scopes), scopes };
}

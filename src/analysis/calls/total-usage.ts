import type { AiCall, UsageTotals } from './types.ts';

export function totalUsage(calls: Iterable<AiCall>): UsageTotals {
  const totals: UsageTotals = { ai_calls: 0, input_tokens: 0, output_tokens: 0, cost_usd: null, unpriced_calls: 0 };
  let cost = 0;
  let usedModel = false;
  for (const call of calls) {
    if (call.cost === null) totals.unpriced_calls++;
    else cost += call.cost;
    if (call.kind === 'embedding') continue;
    usedModel ||= call.kind === 'model' || call.inputTokens + call.outputTokens > 0 || Boolean(call.cost);
    if (call.kind === 'model') totals.ai_calls++;
    totals.input_tokens += call.inputTokens;
    totals.output_tokens += call.outputTokens;
  }
  if (usedModel && totals.unpriced_calls === 0) totals.cost_usd = cost;
  return totals;
}

import type { SpanFacts, SpanRole } from '../../spans/facts.ts';
import { StatusCode } from '../../spans/raw-span.ts';
import { type Dialect, idSpellings } from '../dialect.ts';
import { dig, parseCutJson, parseJson } from '../messages/json.ts';
import { textMessage } from '../messages/message.ts';
import { addCall } from '../messages/parse-part.ts';
import { finiteNumber, type SpanView } from '../reading/span-view.ts';
import { tokenCounts, toTokens } from '../reading/tokens.ts';

const ROLES = new Map<string | undefined, SpanRole>([
  ...['generateText', 'streamText', 'generateObject', 'streamObject'].flatMap((call): [string, SpanRole][] => [
    [`ai.${call}`, 'agent'],
    [`ai.${call}.doGenerate`, 'model'],
    [`ai.${call}.doStream`, 'model'],
  ]),
  ['ai.toolCall', 'tool'],
  ['ai.embed', 'embedding'],
  ['ai.embed.doEmbed', 'embedding'],
  ['ai.embedMany', 'embedding'],
  ['ai.embedMany.doEmbed', 'embedding'],
  ['ai.rerank', 'retrieval'],
  ['ai.rerank.doRerank', 'plumbing'],
]);

/** The Vercel AI SDK. Version 7 writes the GenAI conventions under the scope `gen_ai`; the others write `ai.*`. */
export const aiSdk: Dialect = {
  matches: (keys, scope) => scope === 'gen_ai' || keys.includes('ai.operationId'),
  ids: idSpellings('ai.telemetry.metadata.', 'ai.settings.context.'),
  kind: 'ai_sdk',
  keys: {
    operation: ['ai.operationId'],
    agent: ['ai.telemetry.functionId'],
    model: ['ai.response.model', 'ai.model.id'],
    provider: ['ai.model.provider'],
    finish: ['ai.response.finishReason', 'ai.finishReason'],
    inputTokens: ['ai.usage.inputTokens', 'ai.usage.promptTokens', 'ai.usage.tokens'],
    outputTokens: ['ai.usage.outputTokens', 'ai.usage.completionTokens'],
    totalTokens: ['ai.usage.totalTokens'],
    cacheReadTokens: ['ai.usage.inputTokenDetails.cacheReadTokens', 'ai.usage.cachedInputTokens'],
    cacheWriteTokens: ['ai.usage.inputTokenDetails.cacheWriteTokens'],
    reasoningTokens: ['ai.usage.outputTokenDetails.reasoningTokens', 'ai.usage.reasoningTokens'],
    input: ['ai.prompt.messages', 'ai.prompt'],
    toolName: ['ai.toolCall.name'],
    toolCallId: ['ai.toolCall.id'],
    toolInput: ['ai.toolCall.args', 'ai.toolCall.input'],
    toolOutput: ['ai.toolCall.result', 'ai.toolCall.output'],
  },

  role: (span) => (span.attributes.has('ai.operationId') ? ROLES.get(span.text('operation')) : undefined),

  output({ attributes }) {
    const text = attributes.get('ai.response.text') ?? attributes.get('ai.response.object');
    const calls = attributes.get('ai.response.toolCalls');
    if (text === undefined && calls === undefined) return undefined;
    const message = textMessage('assistant', text ?? '');
    const list = calls && parseCutJson(calls);
    if (Array.isArray(list)) for (const call of list) addCall(message, call);
    return [message];
  },

  amend(span, facts) {
    if (facts.role === 'model') addProviderCache(span, facts);
    // An aborted stream leaves no other mark than a call with no finish reason and no usage.
    const silent = !facts.finish && !facts.tokens && span.raw.statusCode !== StatusCode.error;
    if (facts.role === 'agent' && silent) facts.finish = 'unfinished';
  },
};

/** Before version 6, cache counts are in the provider's metadata, and Anthropic's and Bedrock's input leaves them out. */
function addProviderCache(span: SpanView, facts: SpanFacts): void {
  const { attributes } = span;
  if (!attributes.has('ai.operationId') || attributes.has('ai.usage.inputTokenDetails.noCacheTokens')) return;
  const text = attributes.get('ai.response.providerMetadata') ?? '';
  const metadata = text.includes('ache') ? parseJson(text) : undefined;
  const countsApart = /anthropic|bedrock/.test(facts.provider ?? '') || dig(metadata, 'anthropic') !== undefined;
  if (!metadata && !countsApart) return;

  const read = (...path: string[]) => finiteNumber(dig(metadata, ...path));
  const counts = tokenCounts(span);
  counts.cacheRead ??=
    read('anthropic', 'usage', 'cache_read_input_tokens') ??
    read('anthropic', 'cacheReadInputTokens') ??
    read('bedrock', 'usage', 'cacheReadInputTokens') ??
    read('openai', 'cachedPromptTokens') ??
    read('google', 'usageMetadata', 'cachedContentTokenCount');
  counts.cacheWrite ??=
    read('anthropic', 'cacheCreationInputTokens') ?? read('bedrock', 'usage', 'cacheWriteInputTokens');
  const uncached = read('anthropic', 'usage', 'input_tokens') ?? counts.input;
  counts.inputExcludesCache = countsApart && uncached === counts.input;
  facts.tokens = toTokens(counts);
}

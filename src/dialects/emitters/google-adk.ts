import { anyStartsWith, type Dialect } from '../dialect.ts';
import { dig, parseJson } from '../messages/json.ts';
import { finiteNumber } from '../reading/span-view.ts';
import { tokenCounts, toTokens } from '../reading/tokens.ts';

const PREFIX = 'gcp.vertex.agent';

/** Google's Agent Development Kit. A tool that throws leaves a span with nothing but its name. */
export const googleAdk: Dialect = {
  matches: (keys, scope) => scope === PREFIX || anyStartsWith(keys, PREFIX),
  // Its session is what it also calls the conversation; as a chat, it cannot split a trace from the app's session.
  ids: { chat: [`${PREFIX}.session_id`] },
  keys: {
    input: [`${PREFIX}.llm_request`],
    output: [`${PREFIX}.llm_response`],
    toolInput: [`${PREFIX}.tool_call_args`],
    toolOutput: [`${PREFIX}.tool_response`],
  },

  role({ raw: { name } }) {
    if (name === 'call_llm') return 'model';
    if (name.startsWith('execute_tool (merged') || /^(?:invocation|send_data|handle_context)/.test(name)) {
      return 'plumbing';
    }
    if (name.startsWith('execute_tool ')) return 'tool';
    return /^(?:invoke_agent|agent_run) /.test(name) ? 'agent' : undefined;
  },

  amend(span, facts) {
    const { attributes } = span;
    // With content capture off, every payload is written as `{}`.
    const withheld = attributes.get(`${PREFIX}.tool_call_args`) === '{}' && span.text('toolOutput') === '{}';
    if (facts.tool && withheld) facts.tool.input = undefined;
    if (facts.role !== 'model') return;
    if (facts.provider === PREFIX) facts.provider = undefined;
    if (facts.reply === '{}') facts.reply = undefined;

    // The attributes leave out the cache and, in some versions, the thoughts that are billed as output.
    const response = attributes.get(`${PREFIX}.llm_response`) ?? '';
    if (!/cached_?content_?token|thoughts_?token/i.test(response)) return;
    const body = parseJson(response);
    const usage = dig(body, 'usageMetadata') ?? dig(body, 'usage_metadata');
    const read = (camel: string, snake: string) => finiteNumber(dig(usage, camel) ?? dig(usage, snake));
    const counts = tokenCounts(span);
    counts.cacheRead ??= read('cachedContentTokenCount', 'cached_content_token_count');
    counts.reasoning ??= read('thoughtsTokenCount', 'thoughts_token_count');
    counts.total ??= read('totalTokenCount', 'total_token_count');
    facts.tokens = toTokens(counts);
  },
};

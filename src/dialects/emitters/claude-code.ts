import type { SpanRole } from '../../spans/facts.ts';
import type { Dialect } from '../dialect.ts';
import { asText } from '../messages/json.ts';
import { listHistory, textMessage } from '../messages/message.ts';
import { tokenCounts, toTokens } from '../reading/tokens.ts';
import { shorten } from '../shorten.ts';

const PREFIX = 'claude_code.';
const ROLES = new Map<string, SpanRole>([
  [`${PREFIX}interaction`, 'agent'],
  [`${PREFIX}llm_request`, 'model'],
  [`${PREFIX}tool`, 'tool'],
  // Only this child of a tool's span says whether the call failed. The two are counted as one call.
  [`${PREFIX}tool.execution`, 'tool'],
]);
const OWN_KEYS = [
  'span.type',
  'cache_creation_tokens',
  'cache_read_tokens',
  'input_tokens',
  'tool_name',
  'tool_use_id',
  'user_prompt',
];
const TOOL_DETAILS = ['full_command', 'skill_name'];

/** The traces that Claude Code writes, also when the Claude Agent SDK runs it. */
export const claudeCode: Dialect = {
  matches: (keys, scope) => scope.includes('claude_code') || OWN_KEYS.some((key) => keys.includes(key)),
  keys: {
    model: ['model'],
    finish: ['stop_reason'],
    cost: ['cost_usd'],
    inputTokens: ['input_tokens'],
    outputTokens: ['output_tokens'],
    cacheReadTokens: ['cache_read_tokens'],
    cacheWriteTokens: ['cache_creation_tokens'],
    output: ['response.model_output'],
    toolName: ['tool_name'],
    toolCallId: ['tool_use_id'],
    toolInput: ['tool_input'],
  },

  role: ({ raw }) => ROLES.get(raw.name) ?? (raw.name.startsWith(PREFIX) ? 'plumbing' : undefined),

  input({ attributes, raw }) {
    const prompt = raw.name.startsWith(PREFIX) ? attributes.get('user_prompt') : undefined;
    return prompt === undefined ? undefined : listHistory([textMessage('user', prompt)]);
  },

  /** Only details that are the whole input: two edits of one file share their `file_path`. */
  toolInput(span) {
    const isRead = span.attributes.get('tool_name') === 'Read';
    const key = (isRead ? ['file_path'] : TOOL_DETAILS).find((detail) => span.attributes.has(detail));
    return key && !span.has('toolInput') ? { [key]: span.attributes.get(key) } : undefined;
  },

  toolOutput({ raw }) {
    const event = raw.events.find(({ name }) => name === 'tool.output');
    return event && asText(event.attributes.toRecord());
  },

  amend(span, facts) {
    const { attributes, raw } = span;
    if (!raw.name.startsWith(PREFIX)) return;
    if (facts.role === 'agent' && !span.has('agentKind')) facts.kind = 'claude_agent';
    if (facts.message) facts.message.turn = Number(attributes.get('interaction.sequence')) || 1;
    if (attributes.get('success') === 'false') facts.failure = shorten(attributes.get('error') ?? '', 200);
    if (facts.tool && !span.has('toolName')) facts.tool.name = '';
    if (facts.role !== 'model') return;

    facts.tokens = toTokens({ ...tokenCounts(span), inputExcludesCache: attributes.has('input_tokens') });
    facts.http ??= Number(attributes.get('status_code')) || undefined;
    if (attributes.get('response.has_tool_call') === 'true') {
      facts.finish ??= 'tools';
      if (facts.finish === 'length') facts.asked = [{ name: '', cut: true }];
    }
    if (attributes.first(['query_source', 'query_source_safe']) === 'compact') facts.compacted = true;
  },
};

import type { SpanRole } from '../../spans/facts.ts';
import { anyStartsWith, type Dialect } from '../dialect.ts';
import { eventHistory, eventOutput } from '../messages/event-history.ts';
import { allMessages, flatMessages } from '../messages/flat-history.ts';

const OPERATIONS: [SpanRole, string][] = [
  [
    'model',
    'chat generate_content text_completion decide call_llm completion responses chat.completions chat.streaming_completions text.completions',
  ],
  ['embedding', 'embeddings embedding embed'],
  ['retrieval', 'retrieval retrieve search_memory rerank'],
  ['tool', 'execute_tool agent_handoff handoff'],
  ['agent', 'invoke_agent'],
  [
    'plumbing',
    'agent_step create_agent invoke_workflow execute_task plan fetch_response chain unknown execute_event_loop_cycle create_memory update_memory upsert_memory delete_memory create_memory_store delete_memory_store',
  ],
];
const ROLES = new Map<string | undefined, SpanRole>(
  OPERATIONS.flatMap(([role, names]) => names.split(' ').map((name) => [name, role] as const)),
);

const usage = (...names: string[]) => names.map((name) => `gen_ai.usage.${name}`);
const prompts = flatMessages('gen_ai.prompt.', 'user');
const completions = flatMessages('gen_ai.completion.', 'assistant');

/** OpenTelemetry's GenAI conventions, with their older names and the spellings that emitters have added. */
export const genAi: Dialect = {
  matches: (keys) => anyStartsWith(keys, 'gen_ai.'),
  keys: {
    operation: ['gen_ai.operation.name'],
    model: ['gen_ai.response.model', 'gen_ai.request.model'],
    provider: ['gen_ai.provider.name', 'gen_ai.system'],
    finish: ['gen_ai.response.finish_reasons', 'gen_ai.response.finish_reason', 'gen_ai.response.stop_reason'],
    cost: usage('cost', 'total_cost'),
    inputTokens: [...usage('input_tokens', 'prompt_tokens'), 'gen_ai.response.prompt_tokens'],
    outputTokens: [...usage('output_tokens', 'completion_tokens'), 'gen_ai.response.completion_tokens'],
    totalTokens: usage('total_tokens'),
    cacheReadTokens: usage(
      'cache_read.input_tokens',
      'cache_read_input_tokens',
      'cache_read_tokens',
      'input_cached_tokens',
      'input_tokens.cached',
      'cached_tokens',
      'details.cache_read_tokens',
    ),
    cacheWriteTokens: usage(
      'cache_write.input_tokens',
      'cache_creation.input_tokens',
      'cache_creation_input_tokens',
      'cache_write_input_tokens',
      'cache_write_tokens',
      'input_tokens.cache_write',
      'details.cache_write_tokens',
    ),
    reasoningTokens: usage('reasoning.output_tokens', 'reasoning_tokens', 'output_tokens.reasoning'),
    input: ['gen_ai.input.messages', 'gen_ai.prompt', 'gen_ai.request.messages'],
    output: ['gen_ai.output.messages', 'gen_ai.completion', 'gen_ai.response.text', 'gen_ai.output'],
    instructions: ['gen_ai.system_instructions'],
    toolName: ['gen_ai.tool.name'],
    toolCallId: ['gen_ai.tool.call.id'],
    toolInput: ['gen_ai.tool.call.arguments', 'gen_ai.tool.arguments', 'gen_ai.tool.args', 'gen_ai.tool.input'],
    toolOutput: ['gen_ai.tool.call.result', 'gen_ai.tool.output', 'gen_ai.output'],
    query: ['gen_ai.retrieval.query.text'],
    documents: ['gen_ai.retrieval.documents'],
    chunksRequested: ['gen_ai.retrieval.top_k'],
  },

  role: (span) => ROLES.get(span.text('operation')),

  input: ({ attributes, raw }) =>
    attributes.has('gen_ai.input.messages') ? undefined : (prompts(attributes) ?? eventHistory(raw.events)),

  output: ({ attributes, raw }) =>
    attributes.has('gen_ai.output.messages')
      ? undefined
      : (allMessages(completions(attributes)) ?? eventOutput(raw.events)),

  amend(span, facts) {
    const { attributes } = span;
    if (facts.role === 'model') {
      if (attributes.get('gen_ai.conversation.compacted') === 'true') facts.compacted = true;
      if (attributes.get('gen_ai.response.status') === 'cancelled') facts.finish = 'cancelled';
    } else if (facts.retrieval) {
      facts.retrieval.requested ??= Number(attributes.get('gen_ai.request.top_k')) || undefined;
    } else if (facts.tool) {
      const target = attributes.first(['gen_ai.handoff.to_agent', 'gen_ai.transfer.target.name']);
      if (target === undefined && !span.text('operation')?.endsWith('handoff')) return;
      facts.handoff = true;
      if (!span.has('toolName')) facts.tool.name = 'handoff';
      // The OpenAI Agents SDK's instrumentation marks a handoff as failed, with no message, when it drops extra ones.
      if (!span.raw.statusMessage && span.raw.events.length === 0) facts.benign = true;
    }
  },
};

import type { SpanFacts, SpanRole } from '../../spans/facts.ts';
import { StatusCode } from '../../spans/raw-span.ts';
import type { Dialect } from '../dialect.ts';
import { allMessages, flatMessages } from '../messages/flat-history.ts';
import { numberedItems } from '../messages/numbered-keys.ts';
import { finiteNumber, type SpanView } from '../reading/span-view.ts';
import { lowest, setAgent } from '../reading/stated-facts.ts';

const KIND = 'openinference.span.kind';
const ROLES = new Map<string | undefined, SpanRole>([
  ['LLM', 'model'],
  ['TOOL', 'tool'],
  ['AGENT', 'agent'],
  ['EMBEDDING', 'embedding'],
  ['RETRIEVER', 'retrieval'],
  ['RERANKER', 'retrieval'],
]);

/** LlamaIndex gives the kind of a model or an embedding to every method of its class. */
const HELPER_METHOD = /\._(?:prepare|validate)_\w+$/;
const FINISH_IN_RESPONSE = /"(?:finish_reason|stop_reason|finishReason)":\s*"(\w+)"/;

const inputMessages = flatMessages('llm.input_messages.', 'user');
const outputMessages = flatMessages('llm.output_messages.', 'assistant');
const retrieved = numberedItems('retrieval.documents.');
const reranked = numberedItems('reranker.output_documents.');

/** Arize's OpenInference conventions, which some thirty instrumentations share. */
export const openInference: Dialect = {
  matches: (keys) => keys.includes(KIND),
  keys: {
    agent: ['agent.name'],
    model: ['llm.model_name', 'embedding.model_name'],
    provider: ['llm.provider', 'llm.system'],
    finish: ['llm.finish_reason'],
    cost: ['llm.cost.total'],
    inputTokens: ['llm.token_count.prompt'],
    outputTokens: ['llm.token_count.completion'],
    totalTokens: ['llm.token_count.total'],
    cacheReadTokens: ['llm.token_count.prompt_details.cache_read'],
    cacheWriteTokens: ['llm.token_count.prompt_details.cache_write'],
    reasoningTokens: ['llm.token_count.completion_details.reasoning'],
    input: ['input.value'],
    output: ['output.value'],
    toolName: ['tool.name'],
    toolCallId: ['tool.id', 'tool_call.id'],
    toolInput: ['input.value'],
    toolOutput: ['output.value'],
    query: ['input.value', 'reranker.query'],
    chunksRequested: ['reranker.top_k'],
  },

  role({ attributes, raw, plan }) {
    const role = ROLES.get(attributes.get(KIND)?.toUpperCase());
    if (role === 'model' && HELPER_METHOD.test(raw.name)) return 'plumbing';
    return role ?? (plan.plumbing ? 'plumbing' : undefined);
  },

  input: ({ attributes }) => inputMessages(attributes),

  output(span) {
    const messages = allMessages(outputMessages(span.attributes));
    const last = messages?.at(-1);
    if (last && !span.has('finish')) last.finish ??= FINISH_IN_RESPONSE.exec(span.text('output') ?? '')?.[1];
    return messages;
  },

  amend(span, facts) {
    if (facts.role === 'agent') setAgent(facts, agentName(span));
    if (facts.role === 'retrieval') countDocuments(span, facts);
  },
};

/** An agent span is named after its agent, or after the method that runs it, which names none. */
function agentName({ attributes, raw }: SpanView): string | undefined {
  const inBrackets = /^agent_run \[(.+)\]$/.exec(raw.name)?.[1];
  const isMethod = /\w\.\w+$/.test(raw.name) && raw.source.scopeName.includes('instrumentation');
  if (!isMethod) return inBrackets ?? raw.name;
  return raw.name.endsWith('._execute_core') ? attributes.get('graph.node.id') : undefined;
}

function countDocuments({ attributes, raw }: SpanView, { retrieval }: SpanFacts): void {
  if (!retrieval || retrieval.returned !== undefined || raw.statusCode === StatusCode.error) return;
  const documents = [...retrieved(attributes), ...reranked(attributes)];
  // With its output hidden, a retrieval that lists no documents may still have found some.
  if (documents.length === 0 && attributes.get('output.value') === '__REDACTED__') return;
  retrieval.returned = documents.length;
  retrieval.minScore ??= lowest(
    documents.map((document) => {
      const position = document.get('document.score');
      return position === undefined ? undefined : finiteNumber(attributes.at(position));
    }),
  );
}

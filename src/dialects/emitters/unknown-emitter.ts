import { anyStartsWith, type Dialect } from '../dialect.ts';

const KIND_KEYS = ['langsmith.span.kind', 'mlflow.spanType', 'spring.ai.kind'];

/** General rules, for spans that have some of the usual keys and no operation that a dialect knows. */
export const unknownEmitter: Dialect = {
  matches: (keys) => anyStartsWith(keys, 'gen_ai.', 'llm.', 'tool.name', ...KIND_KEYS),
  keys: {
    model: ['llm.model_name', 'llm.request.model', 'llm.model'],
    inputTokens: ['llm.token_count.prompt', 'llm.usage.prompt_tokens', 'llm.usage.input_tokens'],
    outputTokens: ['llm.token_count.completion', 'llm.usage.completion_tokens', 'llm.usage.output_tokens'],
    toolName: ['tool.name', 'spring.ai.tool.definition.name'],
    toolInput: ['input.value', 'tool.arguments', 'tool.input', 'spring.ai.tool.call.arguments', 'gen_ai.prompt'],
    toolOutput: ['output.value', 'tool.result', 'tool.output', 'spring.ai.tool.call.result', 'gen_ai.completion'],
  },

  role(span) {
    const kind = span.attributes.first(KIND_KEYS)?.toLowerCase() ?? '';
    const hasUsage = span.has('inputTokens') || span.has('outputTokens');
    const label = `${span.text('operation') ?? ''} ${span.raw.name}`;
    if (kind.includes('tool')) return 'tool';
    if (kind.includes('retriever')) return 'retrieval';
    if (/chain|advisor|chat_client/.test(kind)) return 'plumbing';
    if (/embed/i.test(`${kind} ${span.text('model')}`)) return 'embedding';
    if (span.attributes.has('gen_ai.tool.name') && !hasUsage) return 'tool';
    if (span.attributes.has('tool.name') && !span.has('model')) return 'tool';
    if (span.has('agent') && /agent/i.test(label) && (hasUsage || span.has('model'))) return 'agent';
    if (/llm|chat_model/.test(kind) || hasUsage) return 'model';
    // A model's name alone may be a label on the app's own span; a request to it has more.
    const isRequest = span.has('finish') || span.has('input') || span.has('provider') || span.has('operation');
    return span.has('model') && isRequest ? 'model' : undefined;
  },
};

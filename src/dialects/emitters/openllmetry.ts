import { anyStartsWith, type Dialect, idSpellings } from '../dialect.ts';
import { decoded, dig, isObject } from '../messages/json.ts';
import { jsonHistory } from '../messages/json-history.ts';
import { setAgent } from '../reading/stated-facts.ts';
import { tokenCounts, toTokens } from '../reading/tokens.ts';

const WRAPPED_INPUT = Buffer.from('"content":"[{\\"');

/** Traceloop's OpenLLMetry. Its model spans follow the GenAI conventions. */
export const openLlmetry: Dialect = {
  matches: (keys, scope) => scope.startsWith('@traceloop/') || anyStartsWith(keys, 'traceloop.', 'llm.request.type'),
  ids: idSpellings('traceloop.association.properties.'),
  keys: {
    finish: ['llm.response.finish_reason', 'llm.response.stop_reason'],
    totalTokens: ['llm.usage.total_tokens'],
    toolName: ['traceloop.entity.name'],
    toolOutput: ['traceloop.entity.output'],
  },

  role({ attributes }) {
    const kind = attributes.get('traceloop.span.kind');
    if (kind === 'agent' || kind === 'tool') return kind;
    const request = attributes.get('llm.request.type');
    if (request === 'embedding') return 'embedding';
    if (request === 'chat' || request === 'completion') return 'model';
    return kind === 'workflow' || kind === 'task' ? 'app' : undefined;
  },

  /** For OpenAI's Responses API, the JavaScript instrumentation writes the whole input as the text of one message. */
  input(span) {
    const bytes = span.raw.source.scopeName === '@traceloop/instrumentation-openai' ? span.bytes('input') : undefined;
    const wrapped = bytes?.includes(WRAPPED_INPUT) ? jsonHistory(bytes) : undefined;
    const position = wrapped?.roles.indexOf('user') ?? -1;
    if (!wrapped || position === -1 || position !== wrapped.roles.length - 1) return undefined;
    const history = jsonHistory(Buffer.from(wrapped.read(position).text));
    return history && { ...history, onlyRecordOfCalls: true };
  },

  /** The arguments of the traced function, or what LangChain's callback was given, run ids and all. */
  toolInput({ attributes }) {
    const input = decoded(attributes.get('traceloop.entity.input'));
    if (!isObject(input)) return input;
    if ('input_str' in input) return input.inputs ?? input.input_str;
    const { args, kwargs } = input;
    if (!Array.isArray(args)) return input;
    if (args.length === 0) return kwargs;
    return args.length === 1 && Object.keys(kwargs ?? {}).length === 0 ? (dig(args[0], 'args') ?? args[0]) : input;
  },

  amend(span, facts) {
    if (facts.role === 'app' && span.plan.plumbing) facts.role = 'plumbing';
    if (facts.role === 'agent') setAgent(facts, span.attributes.get('traceloop.entity.name'));
    // The JavaScript instrumentation passes Anthropic's own count on, under the keys where others include the cache.
    if (facts.tokens && /^@traceloop\/instrumentation-(?:anthropic|bedrock)$/.test(span.raw.source.scopeName)) {
      facts.tokens = toTokens({ ...tokenCounts(span), inputExcludesCache: true });
    }
  },
};

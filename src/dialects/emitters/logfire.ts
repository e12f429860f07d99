import type { SpanRole } from '../../spans/facts.ts';
import { anyStartsWith, type Dialect } from '../dialect.ts';
import { decoded, dig, isObject } from '../messages/json.ts';
import { listHistory, type Message } from '../messages/message.ts';
import { parseMessage } from '../messages/parse-message.ts';
import { finiteNumber, type SpanView } from '../reading/span-view.ts';
import { setAgent } from '../reading/stated-facts.ts';
import { toTokens } from '../reading/tokens.ts';

/** Logfire names a span after the template of its message. */
const TEMPLATES: readonly [RegExp, SpanRole][] = [
  [/^Agent run: /, 'agent'],
  [/^(?:Function|Handoff): /, 'tool'],
  [/^(?:Chat [cC]ompletion|Responses API|Message|Completion) with /, 'model'],
  [/^Embedding Creation with /, 'embedding'],
  [/^(?:OpenAI Agents trace|streaming response from)/, 'plumbing'],
];

/** Logfire's instrumentations of OpenAI, Anthropic and the OpenAI Agents SDK, and its `events` attribute. */
export const logfire: Dialect = {
  matches: (keys) => anyStartsWith(keys, 'logfire.'),
  keys: { input: ['request_data'], output: ['response_data'], toolInput: ['input'], toolOutput: ['output'] },

  role({ attributes, raw }) {
    // A pending span announces one that is exported again when it ends.
    if (attributes.get('logfire.span_type') === 'pending_span') return 'plumbing';
    return TEMPLATES.find(([template]) => template.test(raw.name))?.[1];
  },

  input(span) {
    const messages = eventMessages(span, false);
    return messages && listHistory(messages);
  },

  output: (span) => eventMessages(span, true),

  amend({ attributes, raw }, facts) {
    if (facts.role === 'agent') setAgent(facts, attributes.get('name'));
    if (facts.tool && raw.name.startsWith('Function: ')) facts.tool.name = attributes.get('name') ?? facts.tool.name;
    if (facts.tool && raw.name.startsWith('Handoff: ')) {
      facts.tool.name = 'handoff';
      facts.handoff = true;
    }
    if (facts.role !== 'model' || facts.tokens) return;
    const usage = dig(decoded(attributes.get('response_data')), 'usage');
    const read = (...path: string[]) => finiteNumber(dig(usage, ...path));
    facts.tokens = toTokens({
      input: read('prompt_tokens') ?? read('input_tokens'),
      output: read('completion_tokens') ?? read('output_tokens'),
      cacheRead: read('prompt_tokens_details', 'cached_tokens') ?? read('cache_read_input_tokens'),
      cacheWrite: read('cache_creation_input_tokens'),
      inputExcludesCache: read('cache_read_input_tokens') !== undefined,
    });
  },
};

/** The events list the request's messages, then the answer: as a choice, or as the assistant's last messages. */
function eventMessages({ attributes }: SpanView, answer: boolean): Message[] | undefined {
  const events = decoded(attributes.get('events'));
  if (!Array.isArray(events)) return undefined;
  const messages = events.filter(isObject).map((event) => parseMessage(event, 'assistant'));
  const split = messages.findLastIndex((message) => message.role !== 'assistant') + 1;
  return answer ? messages.slice(split) : messages.slice(0, split);
}

import type { SpanEvent } from '../../spans/raw-span.ts';
import type { Dialect } from '../dialect.ts';
import { eventHistory, eventOutput } from '../messages/event-history.ts';
import { asText } from '../messages/json.ts';

const attributeOf = (events: readonly SpanEvent[], event: string, key: string) =>
  events.find(({ name }) => name === event)?.attributes.get(key);

/** Strands Agents: the GenAI conventions, with messages and a tool's input and output in span events. */
export const strands: Dialect = {
  matches: (_, scope) => scope.startsWith('strands'),
  keys: { instructions: ['system_prompt'] },

  role: ({ raw }) => (raw.name.endsWith('_loop_cycle') ? 'plumbing' : undefined),

  toolInput(span) {
    if (span.has('toolInput')) return undefined;
    const { events } = span.raw;
    return attributeOf(events, 'gen_ai.tool.message', 'content') ?? eventHistory(events)?.read(0).calls[0]?.input;
  },

  toolOutput(span) {
    if (span.has('toolOutput')) return undefined;
    const { events } = span.raw;
    const choice = attributeOf(events, 'gen_ai.choice', 'message');
    return choice ?? (asText(eventOutput(events)?.[0]?.results[0]?.output) || undefined);
  },

  amend(_, facts) {
    if (facts.provider === 'strands-agents') facts.provider = undefined;
  },
};

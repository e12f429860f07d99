import type { Attributes } from '../../spans/attributes.ts';
import type { SpanEvent } from '../../spans/raw-span.ts';
import { decoded, dig, isObject } from './json.ts';
import { jsonHistory } from './json-history.ts';
import type { History, Message, Role } from './message.ts';
import { parseMessage, parseOutput } from './parse-message.ts';

const MESSAGE_EVENTS = new Map<string, Role>([
  ['gen_ai.system.message', 'system'],
  ['gen_ai.user.message', 'user'],
  ['gen_ai.assistant.message', 'assistant'],
  ['gen_ai.tool.message', 'tool'],
]);

/** The request's messages, where they are span events: one event for each, or one that holds them all. */
export function eventHistory(events: readonly SpanEvent[]): History | undefined {
  const whole = eventValue(events, 'gen_ai.input.messages') ?? eventValue(events, 'gen_ai.prompt');
  if (whole) return jsonHistory(whole);
  const messages = events.filter((event) => MESSAGE_EVENTS.has(event.name));
  if (messages.length === 0) return undefined;
  const roles = messages.map((event) => MESSAGE_EVENTS.get(event.name) as Role);
  return {
    roles,
    read: (position) => eventMessage((messages[position] as SpanEvent).attributes, roles[position] as Role),
  };
}

export function eventOutput(events: readonly SpanEvent[]): Message[] | undefined {
  const whole = eventValue(events, 'gen_ai.output.messages') ?? eventValue(events, 'gen_ai.completion');
  if (whole) return parseOutput(whole.toString());
  const choice = events.findLast((event) => event.name === 'gen_ai.choice');
  return choice && [eventMessage(choice.attributes, 'assistant')];
}

export function eventValue(events: readonly SpanEvent[], key: string): Buffer | undefined {
  return events.findLast((event) => event.attributes.has(key))?.attributes.bytes(key);
}

function eventMessage(attributes: Attributes, role: Role): Message {
  const text = attributes.get('content') ?? attributes.get('message') ?? attributes.get('gen_ai.event.content');
  const value = decoded(text);
  const isWhole = isObject(value) && (value.role ?? value.content ?? value.tool_calls ?? dig(value, 'message'));
  const body = isWhole ? value : { content: Array.isArray(value) ? value : text, id: attributes.get('id') };
  const message = parseMessage({ role, ...body }, role);
  message.finish ??= attributes.get('finish_reason');
  return message;
}

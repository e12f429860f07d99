import type { Attributes } from '../../spans/attributes.ts';
import { parseJson } from './json.ts';
import { type CallPart, type History, type Message, type Role, textMessage, toRole } from './message.ts';
import { type NumberedItem, numberedItems } from './numbered-keys.ts';
import { addPart } from './parse-part.ts';

const TEXT_KEY = /^(?:message\.)?(?:content(?:\.\d+)?|contents\.\d+\.message_content\.text)$/;
const CALL_KEY = /^(?:message\.)?(tool_calls\.\d+|function_call)[._](?:tool_call\.)?(?:function\.)?(id|name|arguments)/;
const PARTS_AS_JSON = /^\[\s*\{\s*"(?:type|text|function|id|toolUse|toolResult|tool_use_id)"/;

/** Reads messages that are flattened into numbered keys, as OpenInference and older OpenLLMetry do. */
export function flatMessages(prefix: string, defaultRole: Role): (attributes: Attributes) => History | undefined {
  const itemsOf = numberedItems(prefix);
  return (attributes) => {
    const items = itemsOf(attributes);
    if (items.length === 0) return undefined;
    const roles = items.map((item) => toRole(itemValue(attributes, item, 'role')) ?? defaultRole);
    return {
      roles,
      read: (position) => readItem(attributes, items[position] as NumberedItem, roles[position] as Role),
    };
  };
}

export const allMessages = (history: History | undefined): Message[] | undefined =>
  history?.roles.map((_, position) => history.read(position));

const IN_MESSAGE = {
  role: 'message.role',
  name: 'message.name',
  tool_call_id: 'message.tool_call_id',
  finish_reason: 'message.finish_reason',
};

function itemValue(attributes: Attributes, item: NumberedItem, key: keyof typeof IN_MESSAGE): string | undefined {
  const position = item.get(IN_MESSAGE[key]) ?? item.get(key);
  return position === undefined ? undefined : attributes.at(position) || undefined;
}

function readItem(attributes: Attributes, item: NumberedItem, role: Role): Message {
  const message = textMessage(role, '');
  const calls = new Map<string, CallPart>();
  for (const [key, position] of item) {
    if (TEXT_KEY.test(key)) {
      if (!isReasoning(attributes, item, key)) addContent(message, attributes.at(position));
      continue;
    }
    const [, which, field] = CALL_KEY.exec(key) ?? [];
    if (which === undefined) continue;
    const call = calls.get(which) ?? { id: undefined, name: '', input: undefined };
    calls.set(which, call);
    call[field === 'arguments' ? 'input' : (field as 'id' | 'name')] = attributes.at(position);
  }
  for (const call of calls.values()) message.calls.push(call);
  message.finish ??= itemValue(attributes, item, 'finish_reason');

  const id = itemValue(attributes, item, 'tool_call_id');
  const isResult = role === 'tool' || (role === 'user' && id !== undefined);
  if (isResult && message.results.length + message.calls.length === 0) {
    message.results.push({ id, name: itemValue(attributes, item, 'name'), output: message.text, failed: false });
    message.text = '';
  }
  return message;
}

function isReasoning(attributes: Attributes, item: NumberedItem, key: string): boolean {
  const type = key.endsWith('.text') ? item.get(`${key.slice(0, -'text'.length)}type`) : undefined;
  return type !== undefined && attributes.at(type) === 'reasoning';
}

function addContent(message: Message, content: string): void {
  // Some instrumentations write a text both whole and in parts.
  if (content === message.text) return;
  const parts = PARTS_AS_JSON.test(content) ? parseJson(content) : undefined;
  const size = () => message.text.length + message.calls.length + message.results.length;
  const before = size();
  if (Array.isArray(parts)) for (const part of parts) addPart(message, part);
  if (size() === before) addPart(message, content);
}

import { asString, dig, isObject, looksLikeJson, parseCutJson } from './json.ts';
import { findArray, scanArray, skipSpace, spells } from './json-scan.ts';
import { type History, listHistory, type Message, type Role, textMessage } from './message.ts';
import { parseMessage } from './parse-message.ts';

const LIST_KEYS = ['messages', 'contents', 'input', 'prompt'];
const COMMON_ROLES: readonly { spelling: string; role: Role }[] = [
  { spelling: 'assistant"', role: 'assistant' },
  { spelling: 'user"', role: 'user' },
  { spelling: 'tool"', role: 'tool' },
  { spelling: 'system"', role: 'system' },
  { spelling: 'model"', role: 'assistant' },
];
const RESULT_MARK = /"(?:tool_result|tool_use_id|toolResult|functionResponse|function_response|tool_call_response)"/;
const RESULT_MARK_WITHIN = 100;

/** Reads a JSON list of messages, a request body that holds one, or a prompt in plain text. */
export function jsonHistory(bytes: Buffer): History | undefined {
  const first = skipSpace(bytes, 0);
  let open = bytes[first] === 0x5b ? first : bytes[first] === 0x7b ? findArray(bytes, LIST_KEYS) : -1;
  if (open === -1) return promptHistory(bytes.toString());
  // LangChain sends a batch of conversations.
  if (bytes[open + 1] === 0x5b) open++;
  const { starts, ends, roles: rolePositions, cut } = scanArray(bytes, open);
  if (starts.length === 0) return cut ? undefined : stringListHistory(bytes.toString());

  const parsed = new Array<Message | undefined>(starts.length);
  const read = (position: number) => {
    parsed[position] ??= parseMessage(parseCutJson(bytes.toString('utf8', starts[position], ends[position])), 'system');
    return parsed[position];
  };
  const roles = rolePositions.map((at, position) => commonRole(bytes, at) ?? read(position).role);
  const holdsResult = (position: number) => {
    const start = starts[position] as number;
    return RESULT_MARK.test(bytes.toString('latin1', start, Math.min(start + RESULT_MARK_WITHIN, ends[position] ?? 0)));
  };
  const hasRoles = roles.some((role, position) => role !== 'system' || rolePositions[position] !== -1);
  return hasRoles ? { roles, read, holdsResult, cut } : undefined;
}

function commonRole(bytes: Buffer, at: number): Role | undefined {
  for (const { spelling, role } of COMMON_ROLES) if (spells(bytes, at, spelling)) return role;
  return undefined;
}

function promptHistory(text: string): History | undefined {
  const value = looksLikeJson(text) ? (parseCutJson(text) ?? text) : text;
  if (isObject(value) && value.role) return listHistory([parseMessage(value, 'user')]);
  const prompt = asString(
    isObject(value) ? (value.prompt ?? value.input ?? value.message ?? value.task ?? dig(value, 'messages')) : value,
  );
  return prompt === undefined ? undefined : listHistory([textMessage('user', prompt)]);
}

/** An array attribute that holds each message as JSON text, or a prompt that merely starts with a bracket. */
function stringListHistory(text: string): History | undefined {
  const list = parseCutJson(text);
  if (!looksLikeJson(text) || list === undefined) return listHistory([textMessage('user', text)]);
  const values = Array.isArray(list) ? list.map((item) => parseCutJson(asString(item) ?? '')) : [];
  const messages = values.filter((value) => dig(value, 'role')).map((value) => parseMessage(value, 'user'));
  return messages.length > 0 ? listHistory(messages) : undefined;
}

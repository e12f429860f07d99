import { isObject, type JsonObject } from '../dialects/messages/json.ts';
import { hashContent, parseContent } from './content-hash.ts';
import type { Placeholders } from './placeholder.ts';

/** Keys inside messages that say who spoke, which tool was called and how the call ended. */
const LABEL_KEYS =
  /^(?:role|type|kind|id|name|model|status|(?:tool_?(?:call|use)_?|call_?)id|tool[._]?name|(?:finish|stop)_?reason|error_?code|is_?error|thought|\w*token_?count)$/i;
/** Keys inside messages that hold more of the outline. Under any other key is content. */
const OUTLINE_KEYS =
  /^(?:messages?|prompt|parts|contents?|tool_?(?:calls|use|result)|function(?:_?(?:call|response))?|usage_?metadata)$/i;
const TOOL_KEYS = /^(?:(?:tool\.)?args|arguments|input|response|result|tool_?(?:use|call)_?id|function)$/i;
const MESSAGE_KEYS =
  /^(?:role|messages|prompt|parts|contents?|text|tool_?(?:use|result)|function_?(?:call|response)|\w*token_?count)$/i;
const TOOL_TYPE = /^tool[_-](?:call|call_response|use|result)$/;
const LABEL = /^[\w.:/-]{0,128}$/;
/** Real messages nest about five deep. What lies deeper than this is hashed whole. */
const DEEPEST = 32;

export const roleInMessage = (key: string) =>
  LABEL_KEYS.test(key) ? 'label' : OUTLINE_KEYS.test(key) ? 'outline' : 'content';

export const isLabel = (text: string) => LABEL.test(text);

const hasKey = (value: JsonObject, keys: RegExp) => Object.keys(value).some((key) => keys.test(key));

/**
 * Messages with their roles, tool names and call ids, and a hash for each text, tool input and result. With `listOnly`,
 * anything but a list is hashed whole: the key then holds a tool's input as often as a message.
 */
export function outlineMessages(text: string, listOnly: boolean, placeholder: Placeholders): string {
  function outline(value: unknown, depth: number): unknown {
    if (value === null) return null;
    if (depth >= DEEPEST) return hashContent(value, placeholder);
    if (Array.isArray(value)) return value.map((member) => outline(member, depth + 1));
    if (!isObject(value)) return hashContent(value, placeholder);
    const type = typeof value.type === 'string' ? value.type : '';
    const isToolPart = TOOL_TYPE.test(type) || hasKey(value, TOOL_KEYS);
    // An object that is no part of a message is somebody's data, its keys included.
    if (!isToolPart && type !== 'text' && !hasKey(value, MESSAGE_KEYS)) return hashContent(value, placeholder);
    const entries = Object.entries(value).map(([key, member]) => {
      const role = roleInMessage(key);
      if (role === 'outline') return [key, outline(member, depth + 1)];
      // Outside a tool call, a name or an id may be a person's.
      const isLabelKey = role === 'label' && (isToolPart || (key !== 'name' && key !== 'id'));
      const isKept = member === null || (isLabelKey && typeof member !== 'object' && isLabel(String(member)));
      return [key, isKept ? member : hashContent(member, placeholder)];
    });
    return Object.fromEntries(entries);
  }
  const value = parseContent(text);
  const result =
    Array.isArray(value) || (isObject(value) && !listOnly) ? outline(value, 0) : hashContent(text, placeholder);
  return typeof result === 'string' ? result : JSON.stringify(result);
}

import { isPlaceholder, type Placeholders } from './placeholder.ts';

/** Keys inside messages that say who spoke and which tool was called. */
const LABEL_KEYS =
  /^(?:role|type|kind|id|name|model|status|(?:tool_?(?:call|use)_?|call_?)id|tool_?name|(?:finish|stop)_?reason|error_?code|is_?error|\w*token_?count)$/i;
/** Keys inside messages that hold more of the outline. Under any other key is content. */
const OUTLINE_KEYS =
  /^(?:messages?|prompt|parts|contents?|tool_?(?:calls|use|result)|function(?:_?(?:call|response))?|usage_?metadata)$/i;
const LABEL = /^[\w.:/-]{0,128}$/;
/** Real messages nest about five deep. What lies deeper than this is hashed whole. */
const DEEPEST = 32;

export const roleInMessage = (key: string) =>
  LABEL_KEYS.test(key) ? 'label' : OUTLINE_KEYS.test(key) ? 'outline' : 'content';

export const isLabel = (text: string) => LABEL.test(text);

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function parse(text: string): unknown {
  try {
    return /^\s*[[{"]/.test(text) ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

/** One hash for a value. JSON is compared by value, so the same input with its keys in another order is still a repeat. */
function hashValue(value: unknown, placeholder: Placeholders): string {
  if (typeof value === 'string' && (value === '' || isPlaceholder(value))) return value;
  const tokens: string[] = [];
  const pending = [typeof value === 'string' ? parse(value) : value];
  while (pending.length > 0) {
    const next = pending.pop();
    if (typeof next !== 'object' || next === null) {
      tokens.push(JSON.stringify(next));
      continue;
    }
    const entries = Object.entries(next);
    if (isRecord(next)) entries.sort(([a], [b]) => (a < b ? -1 : 1));
    tokens.push(isRecord(next) ? `{${entries.length}` : `[${entries.length}`);
    for (const [key, member] of entries) pending.push(member, key);
  }
  return placeholder('content', tokens.join());
}

export const hashContent = (text: string, placeholder: Placeholders) => hashValue(text, placeholder);

/** Messages with their roles, tool names and call ids, and a hash for each text, tool input and result. */
export function outlineMessages(text: string, placeholder: Placeholders): string {
  function outline(value: unknown, depth: number): unknown {
    if (depth < DEEPEST && Array.isArray(value)) return value.map((member) => outline(member, depth + 1));
    if (depth >= DEEPEST || !isMessagePart(value)) return value === null ? null : hashValue(value, placeholder);
    return Object.fromEntries(
      Object.entries(value).map(([key, member]) => {
        const role = roleInMessage(key);
        if (role === 'outline') return [key, outline(member, depth + 1)];
        const isKept = role === 'label' && typeof member !== 'object' && isLabel(String(member));
        return [key, isKept || member === null ? member : hashValue(member, placeholder)];
      }),
    );
  }
  const result = outline(parse(text), 0);
  return typeof result === 'string' ? result : JSON.stringify(result);
}

const PART_KEYS =
  /^(?:role|messages|prompt|parts|contents?|text|args|arguments|response|tool_?(?:name|use|result|use_?id|call_?id)|function_?(?:call|response)|\w*token_?count)$/i;

/** An object with none of these keys is somebody's data, where a `name` or an `id` is content too. */
function isMessagePart(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && (Object.keys(value).some((key) => PART_KEYS.test(key)) || isRecord(value.function));
}

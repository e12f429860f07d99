import { dig, isObject } from '../dialects/messages/json.ts';
import { toolResult } from '../dialects/reading/tool-facts.ts';
import { PLACEHOLDER, type Placeholders } from './placeholder.ts';

const flagged = (hash: string) => `{"isError":true,"content":"${hash}"}`;
const HASHED = new RegExp(
  `^(?:|(?:Error: )?${PLACEHOLDER.source}|\\{"isError":true,"content":"${PLACEHOLDER.source}"\\})$`,
);

/** The value of a text that is JSON, or else the text. */
export function parseContent(text: string): unknown {
  try {
    return /^\s*[[{"]/.test(text) ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

/** One hash in place of a value. A result that reports a failure still does, so failed calls and repairs still count. */
export function hashContent(content: unknown, placeholder: Placeholders): string {
  if (typeof content === 'string' && HASHED.test(content)) return content;
  const value = typeof content === 'string' ? parseContent(content) : content;
  const hash = placeholder('content', canonical(value));
  if (flagsError(value)) return flagged(hash);
  const failed = isObject(value) && typeof value.type === 'string' && value.type.startsWith('error');
  return toolResult({ id: undefined, name: undefined, output: value, failed }).failure === undefined
    ? hash
    : `Error: ${hash}`;
}

/** As an MCP result does, or a LangChain tool message inside its wrappers. */
function flagsError(value: unknown): boolean {
  const message = ['output', 'kwargs', 'data'].reduce((outer, wrapper) => dig(outer, wrapper) ?? outer, value);
  const isToolMessage = dig(message, 'tool_call_id') !== undefined;
  return (
    (dig(value, 'isError') ?? dig(value, 'is_error')) === true || (isToolMessage && dig(message, 'status') === 'error')
  );
}

/** Equal for equal JSON values, so that the same input with its keys in another order is still a repeat. */
function canonical(value: unknown): string {
  const tokens: string[] = [];
  const pending = [value];
  while (pending.length > 0) {
    const next = pending.pop();
    if (typeof next !== 'object' || next === null) {
      tokens.push(JSON.stringify(next));
      continue;
    }
    const entries = Object.entries(next);
    if (!Array.isArray(next)) entries.sort(([a], [b]) => (a < b ? -1 : 1));
    tokens.push(`${Array.isArray(next) ? '[' : '{'}${entries.length}`);
    for (const [key, member] of entries) pending.push(member, key);
  }
  return tokens.join();
}

import type { Dialect } from '../dialect.ts';
import { jsonHistory } from '../messages/json-history.ts';
import type { History, Message } from '../messages/message.ts';
import { parseOutput } from '../messages/parse-message.ts';
import type { SpanView } from './span-view.ts';

/** What emitters write in place of content when its capture is off. */
const WITHHELD =
  /^(?:<REDACTED>|__REDACTED__|\[REDACTED\]|N\/A|<not (?:specified|serializable)>|\[Scrubbed due to .*)$/;
export const isWithheld = (value: unknown): boolean =>
  typeof value === 'string' && value.length < 64 && WITHHELD.test(value);

function fromDialects<Value>(span: SpanView, ask: (dialect: Dialect) => Value | undefined): Value | undefined {
  for (const dialect of span.plan.dialects) {
    const value = ask(dialect);
    if (value !== undefined) return value;
  }
  return undefined;
}

export function inputOf(span: SpanView): History | undefined {
  const history = fromDialects(span, (dialect) => dialect.input?.(span));
  if (history) return history;
  const bytes = span.bytes('input');
  return bytes && jsonHistory(bytes);
}

export function outputOf(span: SpanView): Message[] | undefined {
  const messages = fromDialects(span, (dialect) => dialect.output?.(span));
  if (messages) return messages;
  const text = span.text('output');
  return text === undefined || isWithheld(text) ? undefined : parseOutput(text);
}

export function toolInputOf(span: SpanView): unknown {
  const input = fromDialects(span, (dialect) => dialect.toolInput?.(span)) ?? span.text('toolInput');
  return isWithheld(input) ? undefined : input;
}

export function toolOutputOf(span: SpanView): string | undefined {
  const output = fromDialects(span, (dialect) => dialect.toolOutput?.(span)) ?? span.text('toolOutput');
  return isWithheld(output) ? undefined : output;
}

/** The text that the model wrote. An agent's output may hold every step's, and the last is its answer. */
export function writtenText(messages: readonly Message[]): string {
  return messages.findLast((message) => message.role === 'assistant' && message.text)?.text ?? '';
}

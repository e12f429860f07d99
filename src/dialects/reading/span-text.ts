import type { RawSpan } from '../../spans/raw-span.ts';
import { eventValue } from '../messages/event-history.ts';
import { asText, decoded, isObject } from '../messages/json.ts';
import { newInput } from '../messages/new-input.ts';
import { parseMessage } from '../messages/parse-message.ts';
import type { AttributeSettings } from '../settings.ts';
import { inputOf, isWithheld, outputOf, toolInputOf, toolOutputOf, writtenText } from './content.ts';
import { requestedCalls } from './model-facts.ts';
import type { SpanView } from './span-view.ts';
import { createViewer } from './viewer.ts';

const DECISION_INPUT = 'spanfold.decision.input.';

/** The full text behind a span's facts, parsed when asked for. What was not recorded is empty. */
export class SpanText {
  private readonly span: SpanView;

  constructor(span: SpanView) {
    this.span = span;
  }

  instructions(): string {
    const { span } = this;
    const stated = span.text('instructions') ?? eventValue(span.raw.events, 'gen_ai.system_instructions')?.toString();
    if (stated !== undefined) return parseMessage({ role: 'system', content: decoded(stated) }, 'system').text;
    const history = inputOf(span);
    return history?.roles[0] === 'system' ? history.read(0).text : '';
  }

  /** The last user message, and the tool results in the order of `SpanFacts.results`. */
  request(): { message: string; results: string[] } {
    const history = inputOf(this.span);
    const { user, results = [] } = history ? newInput(history) : {};
    return {
      message: user && !isWithheld(user.text) ? user.text : '',
      results: results.map((result) => asText(result.output)),
    };
  }

  /** What the model wrote, and its tool calls in the order of `SpanFacts.asked`. */
  response(): { text: string; calls: { id: string; name: string; input: string }[] } {
    const messages = outputOf(this.span) ?? [];
    return {
      text: writtenText(messages),
      calls: requestedCalls(messages).map(({ id = '', name, input }) => ({ id, name, input: asText(input) })),
    };
  }

  tool(): { id: string; input: string; output: string; argumentNames: string[] } {
    const { span } = this;
    const input = toolInputOf(span);
    const value = decoded(input);
    const stated = listOf(span.text('toolArgumentNames'));
    return {
      id: span.text('toolCallId') ?? '',
      input: asText(input),
      output: toolOutputOf(span) ?? '',
      argumentNames: stated.length === 0 && isObject(value) ? Object.keys(value) : stated,
    };
  }

  query(): string {
    const query = this.span.text('query') ?? '';
    return isWithheld(query) ? '' : query;
  }

  decision(): { notTaken: string[]; inputs: Record<string, string> } {
    const { attributes } = this.span;
    const inputs = attributes.layout.keys
      .filter((key) => key.startsWith(DECISION_INPUT))
      .map((key) => [key.slice(DECISION_INPUT.length), attributes.get(key)]);
    return { notTaken: listOf(this.span.text('decisionNotTaken')), inputs: Object.fromEntries(inputs) };
  }
}

export function createTextReader(settings: AttributeSettings): (raw: RawSpan) => SpanText {
  const view = createViewer(settings);
  return (raw) => new SpanText(view(raw));
}

/** An array attribute, or names with commas between them. */
function listOf(text: string | undefined): string[] {
  const value = decoded(text);
  if (Array.isArray(value)) return value.map(asText);
  return text?.split(',').flatMap((name) => name.trim() || []) ?? [];
}

import type { SpanFacts, ToolFacts, ToolRequest, ToolResult } from '../../spans/facts.ts';
import { StatusCode } from '../../spans/raw-span.ts';
import { asString, asText, decoded, dig, isObject } from '../messages/json.ts';
import type { CallPart, ResultPart } from '../messages/message.ts';
import { shorten } from '../shorten.ts';
import { isWithheld, toolInputOf, toolOutputOf } from './content.ts';
import { errorText } from './finish.ts';
import { hashId, hashValue } from './hash.ts';
import { NAME_LIMIT } from './set-text.ts';
import type { SpanView } from './span-view.ts';

const FAILURE_LIMIT = 200;
const HANDOFF_TOOL = /^(?:transfer_(?:back_)?to_\w*agent|handoff(?:[ _]to[ _].*)?)$/i;
const ERROR_KEY_END = Buffer.from('rror"');
const ERROR_FLAG = /"is_?[eE]rror"\s*:\s*true/;
const ERROR_TEXT =
  /^(?:\w*(?:Error|Exception)\b[: ]|error:|An error occurred while |Traceback \(most recent|Tool execution failed|Invalid input for tool)|Fix the errors and try again\.$/;
const INVALID_INPUT =
  /InvalidToolInput|InvalidToolArguments|ToolInputParsing|InputValidationError|Invalid (?:JSON )?(?:input|arguments) for tool|did not match expected schema|\d validation errors?\b/i;

export function readTool(span: SpanView, facts: SpanFacts): void {
  const name = span.text('toolName') ?? span.raw.name.replace(/^(?:execute_tool|tools\/call) /, '');
  const tool: ToolFacts = toolRequest({ name, id: span.text('toolCallId'), input: toolInputOf(span) });
  // On the tool's own span, a length limit is the likely reason.
  if (tool.cut) tool.cut = undefined;
  facts.tool = tool;
  if (HANDOFF_TOOL.test(name)) facts.handoff = true;

  const failed = span.raw.statusCode === StatusCode.error;
  if (!failed && (span.attributes.has('error.type') || isFlagged(span))) markFailed(span, facts);
  const error = failed ? errorText(span.raw) : facts.failure;
  if (span.text('toolValid') === 'false' || (error && INVALID_INPUT.test(error))) tool.invalid = true;
}

/** Records that a tool failed although its status may be clean, with what its result says. */
export function markFailed(span: SpanView, facts: SpanFacts): void {
  facts.failure = shorten(resultText(decoded(toolOutputOf(span))), FAILURE_LIMIT);
}

/** An MCP result with `isError`. A tool that merely returns an `error` field has handled it. */
function isFlagged(span: SpanView): boolean {
  if (span.attributes.get('gen_ai.tool.status') === 'error') return true;
  const output = span.bytes('toolOutput');
  if (!output?.includes(ERROR_KEY_END)) return false;
  const text = output.toString();
  return ERROR_FLAG.test(text) && hasErrorFlag(decoded(text));
}

const hasErrorFlag = (value: unknown): boolean =>
  [value, dig(value, 'result'), dig(value, 'response')].some(
    (result) => isObject(result) && (result.isError ?? result.is_error) === true,
  );

export function toolRequest({ name, id, input }: CallPart): ToolRequest {
  const request: ToolRequest = { name: shorten(name, NAME_LIMIT) };
  if (id) request.id = hashId(id);
  if (input === undefined || input === null || input === '' || isWithheld(input)) return request;
  const value = decoded(input);
  request.input = hashValue(value);
  if (typeof value === 'string' && value === input && /^\s*\{\s*(?:"|$)/.test(value)) request.cut = true;
  return request;
}

/** With no span to tell, a result that reads like an error is the only sign that the call failed. */
export function toolResult({ id, name, output, failed }: ResultPart): ToolResult {
  const result: ToolResult = id ? { id: hashId(id) } : name ? { name: shorten(name, NAME_LIMIT) } : {};
  const value = typeof output === 'string' && output.includes('rror"') ? decoded(output) : output;
  if (failed || readsAsError(value)) result.failure = shorten(resultText(value), FAILURE_LIMIT);
  return result;
}

function readsAsError(value: unknown): boolean {
  if (isObject(value)) return Boolean(value.error) || value.status === 'error' || hasErrorFlag(value);
  const text = typeof value === 'string' ? value : Array.isArray(value) ? asString(dig(value[0], 'text')) : undefined;
  return text !== undefined && ERROR_TEXT.test(shorten(text, FAILURE_LIMIT));
}

/** The words in a result, without the wrapping that MCP, LangChain or Bedrock put around them. */
function resultText(result: unknown): string {
  const body = dig(result, 'error') ?? dig(result, 'content') ?? result;
  const first = Array.isArray(body) ? body[0] : body;
  return asText(dig(first, 'text') ?? dig(first, 'message') ?? body);
}

import type { SpanFacts, ToolResult } from '../../spans/facts.ts';
import type { History, Message } from '../messages/message.ts';
import { newInput } from '../messages/new-input.ts';
import { shorten } from '../shorten.ts';
import { inputOf, isWithheld, outputOf, writtenText } from './content.ts';
import { toFinish } from './finish.ts';
import { NAME_LIMIT } from './set-text.ts';
import type { SpanView } from './span-view.ts';
import { tokenCounts, toTokens } from './tokens.ts';
import { toolRequest, toolResult } from './tool-facts.ts';

const MESSAGE_LIMIT = 600;
const REPLY_LIMIT = 200;
/** ASCII, because one wider character makes a span's whole JSON much slower to write and to read. */
const GAP = ' ~ ';
/** Matching calls to their spans and results is quadratic within one request. */
const MAX_CALLS_PER_REQUEST = 512;

/** Tools through which frameworks have the model give a structured answer. */
const ANSWER_TOOL = /^(?:final_(?:result|answer|output)(?:_\w+)?|StructuredOutput|set_model_response)$/;

export function readUsage(span: SpanView, facts: SpanFacts): void {
  const model = span.text('model');
  if (model) facts.model = shorten(model, NAME_LIMIT);
  const provider = span.text('provider');
  if (provider) facts.provider = shorten(provider, NAME_LIMIT);
  const tokens = toTokens(tokenCounts(span));
  if (tokens) facts.tokens = tokens;
  const cost = span.number('cost');
  if (cost !== undefined && cost > 0) facts.cost = cost;
  const finish = toFinish(span.text('finish'));
  if (finish) facts.finish = finish;
}

export function readConversation(span: SpanView, facts: SpanFacts): void {
  const input = facts.decides ? undefined : inputOf(span);
  if (input) readInput(input, facts);
  const output = outputOf(span);
  if (output) readOutput(output, facts);
  if (input && facts.results && (!output || input.onlyRecordOfCalls)) addRequests(input, facts.results);
}

/** Where outputs are not recorded, a tool call shows only in the request that re-sends it with its result. */
function addRequests(history: History, results: readonly ToolResult[]): void {
  const position = history.roles.lastIndexOf('assistant');
  const calls = position === -1 ? [] : history.read(position).calls.slice(0, MAX_CALLS_PER_REQUEST);
  for (const request of calls.map(toolRequest)) {
    const result = results.find(
      ({ id, name, input }) => input === undefined && (id ? id === request.id : name === request.name),
    );
    if (result) Object.assign(result, request);
  }
}

function readInput(history: History, facts: SpanFacts): void {
  const { user, results, complete, compacted } = newInput(history);
  if (user) {
    facts.message = {
      text: isWithheld(user.text) ? '' : shorten(user.text.trim(), MESSAGE_LIMIT, GAP),
      turn: user.turn,
    };
    if (user.resent) facts.message.resent = true;
  } else if (complete) {
    facts.systemOnly = true;
  }
  if (compacted) facts.compacted = true;
  if (facts.role === 'model' && results.length > 0) {
    facts.results = results.slice(0, MAX_CALLS_PER_REQUEST).map(toolResult);
  }
}

function readOutput(messages: readonly Message[], facts: SpanFacts): void {
  const text = writtenText(messages);
  if (text && !isWithheld(text)) facts.reply = shorten(text, REPLY_LIMIT, GAP);
  const stated = toFinish(messages.findLast((message) => message.finish)?.finish);
  if (stated && (!facts.finish || stated === 'refusal')) facts.finish = stated;
  if (facts.role !== 'model') return;

  if (messages.some((message) => message.compaction)) facts.compacted = true;
  const calls = requestedCalls(messages);
  // A call that is answered in the same output was run by the provider.
  if (calls.length <= messages.reduce((count, message) => count + message.results.length, 0)) return;
  facts.asked = calls.slice(0, MAX_CALLS_PER_REQUEST).map(toolRequest);
  // Gemini says `stop` when it asks for tools, and an answer given through a tool is still the end.
  if (!facts.finish || facts.finish === 'stop' || facts.finish === 'tools') {
    facts.finish = calls.some((call) => ANSWER_TOOL.test(call.name)) ? 'stop' : 'tools';
  }
}

export const requestedCalls = (messages: readonly Message[]) =>
  messages.length === 1 ? (messages[0] as Message).calls : messages.flatMap((message) => message.calls);

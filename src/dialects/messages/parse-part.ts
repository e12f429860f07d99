import { asString, dig, isObject, type JsonObject } from './json.ts';
import type { Message } from './message.ts';

/** Adds one part of a message's content, in any provider's format. Reasoning and media are left out. */
export function addPart(message: Message, part: unknown): void {
  if (!isObject(part)) {
    addText(message, part);
    return;
  }
  switch (part.type) {
    case 'text':
    case 'input_text':
    case 'output_text':
      addText(message, part.content ?? part.text);
      break;
    case 'tool_call':
    case 'tool-call':
    case 'tool_use':
    case 'toolUse':
    case 'function':
    case 'function_call':
      addCall(message, part);
      break;
    case 'tool_call_response':
    case 'tool-result':
    case 'tool_result':
    case 'toolResult':
    case 'function_call_output':
      addResult(message, part);
      break;
    case 'refusal':
      addText(message, part.refusal ?? part.content);
      message.finish = 'refusal';
      break;
    case 'compaction':
      message.compaction = true;
      break;
    case 'textBlock':
    case undefined:
      addUntypedPart(message, part);
  }
}

/** Gemini and Bedrock name a part by its one key. */
function addUntypedPart(message: Message, part: JsonObject): void {
  const call = part.functionCall ?? part.function_call ?? part.toolUse;
  const result = part.functionResponse ?? part.function_response ?? part.toolResult;
  if (call) addCall(message, call);
  else if (isObject(result)) addResult(message, result);
  else if (part.toolName ?? part['tool.name']) addCall(message, part);
  else if (!part.thought) addText(message, part.text);
}

function addText(message: Message, text: unknown): void {
  if (typeof text === 'string' && text) message.text = message.text ? `${message.text}\n${text}` : text;
}

export function addCall(message: Message, call: unknown): void {
  if (!isObject(call)) return;
  const inner = isObject(call.function) ? call.function : call;
  message.calls.push({
    id: callId(call),
    name: asString(inner.name ?? call.toolName ?? call['tool.name']) ?? '',
    input: inner.arguments ?? call.input ?? call.args ?? call['tool.args'],
  });
}

function addResult(message: Message, part: JsonObject): void {
  const output = part.response ?? part.result ?? part.output ?? part.content;
  // The AI SDK wraps an output as {type: 'json' | 'text' | 'error-text' | ..., value}.
  const wrapper = part.toolCallId ? asString(dig(output, 'type')) : undefined;
  message.results.push({
    id: callId(part),
    name: asString(part.name ?? part.toolName),
    output: wrapper ? dig(output, 'value') : output,
    failed: (part.is_error ?? part.isError) === true || part.status === 'error' || !!wrapper?.startsWith('error'),
  });
}

const callId = (part: JsonObject): string | undefined =>
  asString(part.call_id ?? part.toolCallId ?? part.tool_use_id ?? part.toolUseId ?? part.id);

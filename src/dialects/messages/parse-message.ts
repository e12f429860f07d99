import { asString, dig, isObject, type JsonObject, looksLikeJson, parseCutJson } from './json.ts';
import { type Message, type Role, textMessage, toRole } from './message.ts';
import { addCall, addPart } from './parse-part.ts';

/** Reads a message of the GenAI conventions, OpenAI, Anthropic, Gemini, Bedrock, the AI SDK or LangChain. */
export function parseMessage(value: unknown, defaultRole: Role): Message {
  if (!isObject(value)) return textMessage(defaultRole, asString(value) ?? '');
  const body = unwrap(value);
  const role = toRole(body.role) ?? toRole(body.type) ?? langChainRole(value);
  const message = textMessage(role ?? defaultRole, '');
  message.finish = asString(value.finish_reason ?? value.finishReason ?? value.stop_reason);
  const content = body.parts ?? body.content;

  if (role === undefined && !Array.isArray(content) && typeof content !== 'string') {
    // A bare part, such as an item of OpenAI's Responses API.
    addPart(message, body);
    if (message.results.length > 0) message.role = 'tool';
    else if (message.calls.length > 0 || body.type === 'reasoning') message.role = 'assistant';
    return message;
  }
  if (Array.isArray(content)) for (const part of content) addPart(message, part);
  else addPart(message, content);
  if (Array.isArray(body.tool_calls)) for (const call of body.tool_calls) addCall(message, call);
  if (isObject(body.function_call)) addCall(message, body.function_call);
  if (asString(body.refusal)) message.finish = 'refusal';
  if (message.role === 'tool' && message.results.length === 0) {
    const id = asString(body.tool_call_id ?? body.id);
    const output = message.text || content;
    message.results.push({ id, name: asString(body.name), output, failed: body.status === 'error' });
    message.text = '';
  }
  return message;
}

/** Reads what a model wrote: plain text, a list of messages, or a provider's whole response. */
export function parseOutput(text: string): Message[] {
  const value = looksLikeJson(text) ? parseCutJson(text) : undefined;
  if (typeof value === 'string') return [textMessage('assistant', value)];
  const list = isObject(value) ? (value.choices ?? value.candidates ?? value.generations ?? value.output) : value;
  const items = !Array.isArray(list) ? [value] : list.some(Array.isArray) ? list.flat() : list;
  const messages = items.map((item) => parseMessage(item, 'assistant'));
  const understood = messages.some((message) => message.text || message.calls.length > 0 || message.finish);
  // Otherwise it is the model's own text, which may be JSON.
  return understood || items.length === 0 || dig(items[0], 'role') ? messages : [textMessage('assistant', text)];
}

function unwrap(value: JsonObject): JsonObject {
  let body = value;
  if (isObject(body.message)) body = body.message;
  else if (isObject(body.content) && body.content.parts) body = body.content;
  if (isObject(body.kwargs)) return body.kwargs;
  return isObject(body.data) && toRole(body.type) ? { role: body.type, ...body.data } : body;
}

/** LangChain serialises a message with its class, such as `HumanMessage`, last in `id`. */
function langChainRole(value: JsonObject): Role | undefined {
  return Array.isArray(value.id) ? toRole(asString(value.id.at(-1))?.replace(/Message(?:Chunk)?$/, '')) : undefined;
}

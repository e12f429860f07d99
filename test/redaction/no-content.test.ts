import { describe, expect, test } from 'vitest';
import { createFactReader } from '../../src/dialects/index.ts';
import { attributeSettings } from '../../src/dialects/settings.ts';
import { decodeRequest } from '../../src/otlp/decode.ts';
import { encodeRequest } from '../../src/otlp/envelope.ts';
import { limitSettings } from '../../src/otlp/limits.ts';
import { createAccept } from '../../src/receiver/accept.ts';
import { createRedactor } from '../../src/redaction/index.ts';
import { redactionSettings } from '../../src/redaction/settings.ts';
import { otlpAttributes, redactWith, withoutHashes } from './support.ts';

const settings = { storeContent: false, contentKeys: ['app.note'] };
const redact = redactWith(settings);
const readFacts = createFactReader(attributeSettings.parse({}));
const accept = createAccept(createRedactor(redactionSettings.parse(settings), 'key'), limitSettings.parse({}), []);

/** A span with these attributes, on itself and on an event, as it would be stored. */
function store(values: object) {
  const attributes = otlpAttributes(values);
  const span = { traceId: '1'.repeat(32), spanId: '2'.repeat(16), attributes, events: [{ name: 'event', attributes }] };
  const request = JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans: [span] }] }] });
  const bytes = encodeRequest(accept(Buffer.from(request), 'json').spans);
  return { bytes, span: decodeRequest(bytes)[0] };
}

const CONTENT_KEYS = `
  gen_ai.input.messages gen_ai.output.messages gen_ai.system_instructions gen_ai.prompt gen_ai.completion gen_ai.output
  gen_ai.prompt.0.content gen_ai.completion.0.tool_calls.1.arguments gen_ai.tool.call.arguments gen_ai.tool.call.result
  gen_ai.retrieval.query.text gen_ai.retrieval.documents gen_ai.evaluation.explanation content message system_prompt
  ai.prompt ai.prompt.messages ai.response.text ai.response.object ai.response.reasoning ai.response.toolCalls
  ai.toolCall.args ai.toolCall.result ai.value ai.values ai.embeddings input.value output.value llm.invocation_parameters
  llm.input_messages.3.message.content llm.output_messages.0.message.contents.0.message_content.text
  llm.input_messages.0.message.contents.0.message_content.image.image.url llm.prompt_template.variables
  llm.output_messages.0.message.tool_calls.0.tool_call.function.arguments retrieval.documents.0.document.content
  retrieval.documents.0.document.metadata embedding.embeddings.0.embedding.text reranker.query traceloop.entity.input
  traceloop.entity.output gcp.vertex.agent.llm_request gcp.vertex.agent.llm_response gcp.vertex.agent.tool_call_args
  gcp.vertex.agent.tool_response mcp.request.argument.city mcp.tool.result.content process.command_args user_prompt
  full_command file_path tool_input response.model_output langfuse.observation.input pydantic_ai.all_messages final_result
  spanfold.intent spanfold.feedback.comment spanfold.decision.input.question app.note
`
  .trim()
  .split(/\s+/);

const SHAPES = [
  'Zanzibar',
  JSON.stringify({ name: 'Zanzibar', Zanzibar: 1 }),
  JSON.stringify([
    { role: 'user', name: 'Zanzibar', parts: [{ type: 'text', content: 'Zanzibar', extra: ['Zanzibar'] }] },
  ]),
  '[{"role":"user","content":"Zanzibar, cut sho',
  ['Zanzibar'],
  [{ role: 'user', parts: [{ type: 'tool_call', arguments: { name: 'Zanzibar', year: 19_640_112 } }] }],
];

describe('with store_content off', () => {
  test.each(CONTENT_KEYS)('nothing of %s is left, whatever its shape', (key) => {
    for (const value of SHAPES) {
      const { bytes, span } = store({ [key]: value });
      expect(bytes.toString('latin1')).not.toContain('Zanzibar');
      expect(span.attributes.get(key)).not.toContain('19640112');
      expect(span.attributes.get(key)).toContain('[CONTENT_');
    }
  });

  test('ids, names, counts and errors are kept, and still redacted', () => {
    const kept = {
      'session.id': 's-1',
      'gen_ai.request.model': 'gpt-4o',
      'gen_ai.tool.name': 'search',
      'gen_ai.usage.input_tokens': '12',
      'llm.token_count.prompt': '12',
      'llm.token_count.completion_details.reasoning': '3',
      'llm.input_messages.0.message.role': 'user',
      'exception.message': 'Rate limit reached',
    };
    expect(store(kept).span.attributes.toRecord()).toEqual(kept);
    expect(withoutHashes(redact('no user ann@example.com', 'exception.message'))).toBe('no user [EMAIL]');
  });

  test.each([
    ['JSON text', JSON.stringify],
    ['a structured value', (value: unknown) => value],
  ])('messages as %s still show turns, tool calls and failed results', (_, encode) => {
    const call = { type: 'tool_call', id: 'call_1', name: 'search', arguments: { city: 'Zanzibar' } };
    const result = { type: 'tool_call_response', id: 'call_1', response: 'Error: no such city' };
    const { span } = store({
      'gen_ai.operation.name': 'chat',
      'gen_ai.input.messages': encode([
        { role: 'user', parts: [{ type: 'text', content: 'Weather in Zanzibar?' }] },
        { role: 'assistant', parts: [call] },
        { role: 'tool', parts: [result] },
      ]),
      'gen_ai.output.messages': encode([{ role: 'assistant', parts: [call], finish_reason: 'tool_call' }]),
    });
    expect(readFacts(span)).toMatchObject({
      message: { turn: 1 },
      asked: [{ name: 'search', input: expect.any(Number) }],
      results: [{ failure: expect.any(String) }],
      finish: 'tools',
    });
  });

  test('inputs that are equal as JSON get one hash, so repeats and repairs can be told apart', () => {
    const hashOf = (input: string) => redact(input, 'gen_ai.tool.call.arguments');
    expect(hashOf('{"a":1,"b":[2,3]}')).toBe(hashOf('{ "b": [2, 3], "a": 1 }'));
    const inputs = ['{"a":1,"b":[2,3]}', '{"a":1,"b":[3,2]}', '{"a":"1","b":[2,3]}', '{"a":[1],"b":2}', '{}', '[]'];
    expect(new Set(inputs.map(hashOf)).size).toBe(inputs.length);
  });

  test.each([
    { isError: true, content: [{ type: 'text', text: 'Zanzibar' }] },
    { output: { kwargs: { tool_call_id: 'call_1', status: 'error', content: 'Zanzibar' } } },
  ])('the result %j still fails its call', (result) => {
    const output = JSON.stringify(result);
    const { span } = store({ 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.call.result': output });
    expect(withoutHashes(readFacts(span).failure ?? '')).toBe('[CONTENT]');
  });

  test('a second pass changes nothing, and deep nesting is no trouble', () => {
    const texts = [
      ...SHAPES.map((shape) => JSON.stringify(shape)),
      'Error: x',
      '{"isError":true}',
      '['.repeat(50_000) + ']'.repeat(50_000),
    ];
    for (const key of ['gen_ai.input.messages', 'content', 'output.value']) {
      for (const once of texts.map((text) => redact(text, key))) expect(redact(once, key)).toBe(once);
    }
  });
});

import { readdirSync, readFileSync } from 'node:fs';
import { Attributes } from '../../src/spans/attributes.ts';
import { analyse, normalise, span } from '../stretch/made-up.ts';
import { readRawSpans } from '../support/otlp.ts';

const FIXTURES = new URL('../fixtures/', import.meta.url);

/** Traces of real SDKs, such as `sdk/ai7-repair`. */
export const CAPTURES = ['sdk', 'python', 'claude-code'].flatMap((folder) =>
  readdirSync(new URL(folder, FIXTURES)).flatMap((file) =>
    file.endsWith('.jsonl') ? `${folder}/${file.slice(0, -6)}` : [],
  ),
);

export const readFixture = (path) => readFileSync(new URL(path, FIXTURES), 'utf8');
export const fromRaw = (raw) => ({ ...normalise(raw), raw });
export const capture = (name) => readRawSpans(readFixture(`${name}.jsonl`)).map(fromRaw);

/** The same span with some of its raw fields replaced. */
export const changed = ({ raw }, fields) => fromRaw({ ...raw, ...fields });
export const inScope = (scopeName, made) => changed(made, { source: { ...made.raw.source, scopeName } });
export const onResource = (values, made) =>
  changed(made, { source: { ...made.raw.source, resource: Attributes.from(values) } });

export const factsOf = (attributes, name = 'span') => span(name, 0, attributes).facts;
export const runsOf = (...spans) => analyse(spans).runs;

export const CHAT = { 'gen_ai.operation.name': 'chat', 'gen_ai.request.model': 'gpt-4o-mini' };
export const usage = (input, output) => ({ 'gen_ai.usage.input_tokens': input, 'gen_ai.usage.output_tokens': output });
export const says = (role, content) => ({ role, parts: [{ type: 'text', content }] });
export const asks = (...calls) => ({
  role: 'assistant',
  parts: calls.map(([id, name, args]) => ({ type: 'tool_call', id, name, arguments: args })),
});
export const returns = (id, response) => ({ role: 'tool', parts: [{ type: 'tool_call_response', id, response }] });

/** A one-second AI call. Without `input` and `output`, its content was not captured. */
export const model = (at, { input, output, finish, ...options } = {}) =>
  span('chat gpt-4o-mini', at, {
    took: 1,
    ...CHAT,
    ...usage(100, 10),
    'gen_ai.input.messages': input,
    'gen_ai.output.messages': output && [output],
    'gen_ai.response.finish_reasons': finish && [finish],
    ...options,
  });

export const called = (args, id) => ({ 'gen_ai.tool.call.arguments': args, 'gen_ai.tool.call.id': id });

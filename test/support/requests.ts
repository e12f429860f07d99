import { hash } from 'node:crypto';

export const T0 = Date.UTC(2026, 11, 10, 9);

export const hexId = (name, length) => hash('sha256', String(name)).slice(0, length);

export const attributes = (values) =>
  Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ({
      key,
      value:
        typeof value === 'object'
          ? value
          : { [{ string: 'stringValue', number: 'intValue', boolean: 'boolValue' }[typeof value]]: value },
    }));

/** An OTLP/JSON span. `id` is `trace/span`; `at` and `lasts` are seconds, counted from T0. */
export function span(id, { parent, name = id.split('/')[1], at = 0, lasts = 1, with: values = {}, ...more } = {}) {
  const [trace] = id.split('/');
  const nanos = (seconds) => `${Math.round(T0 + seconds * 1000)}000000`;
  return {
    traceId: hexId(trace, 32),
    spanId: hexId(id, 16),
    parentSpanId: parent ? hexId(`${trace}/${parent}`, 16) : '',
    name,
    startTimeUnixNano: nanos(at),
    endTimeUnixNano: nanos(at + lasts),
    attributes: attributes(values),
    ...more,
  };
}

export const request = (...spans) => ({
  resourceSpans: [
    { resource: { attributes: attributes({ 'service.name': 'shop' }) }, scopeSpans: [{ spans: spans.flat() }] },
  ],
});

/** A request to an agent that calls one tool: two AI calls and the tool, then the root, which alone has `ids`. */
export function agentTurn(trace, at, ids, { text = 'Where is my order?', toolError, everywhere = {} } = {}) {
  const chat = (id, start, finish) =>
    span(`${trace}/${id}`, {
      parent: 'root',
      name: 'chat gpt-4o-mini',
      at: start,
      with: {
        ...everywhere,
        'gen_ai.operation.name': 'chat',
        'gen_ai.request.model': 'gpt-4o-mini',
        'gen_ai.usage.input_tokens': 100,
        'gen_ai.usage.output_tokens': 10,
        'gen_ai.input.messages': JSON.stringify([{ role: 'user', parts: [{ type: 'text', content: text }] }]),
        'gen_ai.response.finish_reasons': { arrayValue: { values: [{ stringValue: finish }] } },
      },
    });
  return [
    chat('ask', at, 'tool_calls'),
    span(`${trace}/tool`, {
      parent: 'root',
      name: 'execute_tool find_order',
      at: at + 1,
      with: { ...everywhere, 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': 'find_order' },
      ...(toolError && { status: { code: 2, message: toolError } }),
    }),
    chat('answer', at + 2, 'stop'),
    span(`${trace}/root`, {
      name: 'invoke_agent support',
      at,
      lasts: 3,
      with: { ...everywhere, ...ids, 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.agent.name': 'support' },
    }),
  ];
}

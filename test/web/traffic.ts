const attributes = (values) =>
  Object.entries(values).map(([key, value]) => ({
    key,
    value: typeof value === 'number' ? { intValue: value } : { stringValue: value },
  }));

/** One trace of an agent whose tool fails. `text` gives each text in it from the name of its field. */
export function agentRequest({
  start,
  trace = 1,
  text = (field) => field,
  session = text('session'),
  user = text('user'),
}) {
  const id = (number, digits) => number.toString(16).padStart(digits, '0');
  const time = (second) => `${start + second * 1000}000000`;
  const span = (number, name, values, more = {}) => ({
    traceId: id(trace, 32),
    spanId: id(trace * 16 + number, 16),
    parentSpanId: number > 1 ? id(trace * 16 + 1, 16) : undefined,
    name: text(name),
    startTimeUnixNano: time(Math.max(number - 2, 0)),
    endTimeUnixNano: time(number > 1 ? number - 1 : 6),
    attributes: attributes(values),
    ...more,
  });
  const chat = (parts, reason) => ({
    'gen_ai.operation.name': 'chat',
    'gen_ai.request.model': text('model'),
    'gen_ai.usage.input_tokens': 10,
    'gen_ai.usage.output_tokens': 5,
    'gen_ai.system_instructions': JSON.stringify([{ type: 'text', content: text('instructions') }]),
    'gen_ai.input.messages': JSON.stringify([{ role: 'user', parts: [{ type: 'text', content: text('question') }] }]),
    'gen_ai.output.messages': JSON.stringify([{ role: 'assistant', parts, finish_reason: reason }]),
  });
  const exception = {
    'exception.type': text('type'),
    'exception.message': text('message'),
    'exception.stacktrace': text('stack'),
  };
  const call = { type: 'tool_call', id: 'call', name: text('tool'), arguments: { query: text('input') } };
  const spans = [
    span(1, 'root', {
      'gen_ai.operation.name': 'invoke_agent',
      'gen_ai.agent.name': text('helper'),
      'session.id': session,
      'user.id': user,
      'spanfold.chat.id': text('chat'),
      'spanfold.document.id': text('document'),
      'spanfold.surface': text('surface'),
      [text('key')]: text('value'),
    }),
    span(2, 'asking', chat([{ type: 'text', content: text('narration') }, call], 'tool_call')),
    span(
      3,
      'calling',
      {
        'gen_ai.operation.name': 'execute_tool',
        'gen_ai.tool.name': text('tool'),
        'gen_ai.tool.call.id': 'call',
        'gen_ai.tool.call.arguments': JSON.stringify(call.arguments),
        'gen_ai.tool.call.result': `${text('output')} ${'word '.repeat(600)}middle ${'word '.repeat(600)}`,
      },
      {
        status: { code: 2, message: text('status') },
        events: [
          { name: 'exception', timeUnixNano: time(1), attributes: attributes(exception) },
          { name: text('event'), timeUnixNano: time(1) },
        ],
      },
    ),
    span(4, 'deciding', { 'spanfold.decision.taken': text('taken'), 'spanfold.decision.input.a': text('decided') }),
    span(5, 'plumbing', {}),
    span(6, 'answering', chat([{ type: 'text', content: text('reply') }], 'stop')),
  ];
  const resource = {
    'service.name': text('service'),
    'service.version': text('release'),
    'deployment.environment.name': text('environment'),
  };
  const scopeSpans = [{ scope: { name: text('scope') }, spans }];
  return { resourceSpans: [{ resource: { attributes: attributes(resource) }, scopeSpans }] };
}

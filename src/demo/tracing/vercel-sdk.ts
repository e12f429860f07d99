import { type Agent, type Exchange, finishReason, type Message, type Sdk, toolResult } from './agent.ts';
import type { Attributes, SpanPlan } from './recorder.ts';

/** The `ai.*` attributes, as version 6 of the Vercel AI SDK writes them for `streamText`. */
export const vercelSdk: Sdk = {
  run: (exchange) =>
    operation('ai.streamText', exchange.agent, {
      'ai.prompt': JSON.stringify({ system: exchange.agent.instructions, messages: exchange.input.map(withContent) }),
      ...exchangeAttributes(exchange),
    }),
  model(exchange) {
    const { agent, input, output } = exchange;
    const system = { role: 'system', content: agent.instructions };
    return operation('ai.streamText.doStream', agent, {
      'ai.prompt.messages': JSON.stringify([system, ...input.map(withContent)]),
      ...exchangeAttributes(exchange),
      'ai.response.id': exchange.responseId,
      'ai.response.toolCalls': output?.call && JSON.stringify(withContent(output).content.slice(-1)),
      'gen_ai.system': agent.provider,
      'gen_ai.request.model': agent.model,
      'gen_ai.usage.input_tokens': output && exchange.inputTokens,
      'gen_ai.usage.output_tokens': output && exchange.outputTokens,
    });
  },
  tool: (agent, call, callId) =>
    operation('ai.toolCall', agent, {
      'ai.toolCall.name': call.name,
      'ai.toolCall.id': callId,
      'ai.toolCall.args': JSON.stringify(call.input),
      'ai.toolCall.result': call.failure ? undefined : JSON.stringify(call.output),
    }),
};

function operation(name: string, agent: Agent, attributes: Attributes): SpanPlan {
  return {
    name,
    scope: 'ai',
    attributes: {
      'operation.name': `${name} ${agent.name}`,
      'resource.name': agent.name,
      'ai.operationId': name,
      'ai.telemetry.functionId': agent.name,
      ...attributes,
    },
  };
}

function exchangeAttributes(exchange: Exchange): Attributes {
  const { agent, output } = exchange;
  return {
    'ai.model.provider': `${agent.provider}.${agent.provider === 'anthropic' ? 'messages' : 'chat'}`,
    'ai.model.id': agent.model,
    'ai.response.finishReason': finishReason(exchange),
    'ai.response.text': output?.text,
    'ai.usage.inputTokens': output && exchange.inputTokens,
    'ai.usage.outputTokens': output && exchange.outputTokens,
  };
}

function withContent(message: Message) {
  const content: object[] = message.text ? [{ type: 'text', text: message.text }] : [];
  if (message.call) {
    const { call } = message;
    const names = { toolCallId: message.callId, toolName: call.name };
    const output = { type: call.failure ? 'error-text' : 'json', value: toolResult(call) };
    if (message.role === 'tool') content.push({ type: 'tool-result', ...names, output });
    else content.push({ type: 'tool-call', ...names, input: call.input });
  }
  return { role: message.role, content };
}

import { type Exchange, finishReason, type Message, type Sdk, toolResult } from './agent.ts';
import { type Attributes, CLIENT } from './recorder.ts';

const scope = 'gen_ai';

/** The GenAI conventions, as version 7 of the Vercel AI SDK writes them. */
export const genAiSdk: Sdk = {
  run: (exchange) => ({
    name: `invoke_agent ${exchange.agent.model}`,
    scope,
    attributes: { ...exchangeAttributes('invoke_agent', exchange), 'gen_ai.agent.name': exchange.agent.name },
  }),
  step: (number) => ({ name: `step ${number}`, scope, attributes: { 'gen_ai.operation.name': 'agent_step' } }),
  model: (exchange) => ({
    name: `chat ${exchange.agent.model}`,
    scope,
    kind: CLIENT,
    attributes: exchangeAttributes('chat', exchange),
  }),
  tool: (_agent, call, callId) => ({
    name: `execute_tool ${call.name}`,
    scope,
    attributes: {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': call.name,
      'gen_ai.tool.call.id': callId,
      'gen_ai.tool.type': 'function',
      'gen_ai.tool.call.arguments': JSON.stringify(call.input),
      'gen_ai.tool.call.result': call.failure ? undefined : JSON.stringify(call.output),
    },
  }),
};

function exchangeAttributes(operation: string, exchange: Exchange): Attributes {
  const { agent, input, output } = exchange;
  const reason = finishReason(exchange);
  return {
    'gen_ai.operation.name': operation,
    'gen_ai.provider.name': agent.provider,
    'gen_ai.request.model': agent.model,
    'gen_ai.system_instructions': JSON.stringify([{ type: 'text', content: agent.instructions }]),
    'gen_ai.input.messages': JSON.stringify(input.map(withParts)),
    'gen_ai.response.finish_reasons': reason ? [reason] : undefined,
    'gen_ai.response.id': exchange.responseId,
    'gen_ai.usage.input_tokens': output && exchange.inputTokens,
    'gen_ai.usage.output_tokens': output && exchange.outputTokens,
    'gen_ai.output.messages':
      output && JSON.stringify([{ ...withParts(output), finish_reason: output.call ? 'tool_call' : 'stop' }]),
  };
}

function withParts(message: Message) {
  const parts: object[] = message.text ? [{ type: 'text', content: message.text }] : [];
  if (message.call) {
    const { call, callId: id } = message;
    if (message.role === 'tool') parts.push({ type: 'tool_call_response', id, response: toolResult(call) });
    else parts.push({ type: 'tool_call', id, name: call.name, arguments: call.input });
  }
  return { role: message.role, parts };
}

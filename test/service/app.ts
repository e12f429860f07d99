import { setTimeout as sleep } from 'node:timers/promises';
import { context } from '@opentelemetry/api';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-grpc';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import { generateText, stepCountIs, tool } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { z } from 'zod';

const usage = { inputTokens: { total: 100, noCache: 100 }, outputTokens: { total: 10, text: 10 } };

/** Asks for the tool, then answers once it has seen the result. */
const model = () =>
  new MockLanguageModelV3({
    modelId: 'gpt-4o-mini',
    async doGenerate({ prompt }) {
      await sleep(600);
      const answers = prompt.at(-1).role === 'tool';
      const call = { type: 'tool-call', toolCallId: 'call-1', toolName: 'findOrder', input: '{"id":"A-17"}' };
      return {
        content: [answers ? { type: 'text', text: 'I could not look that order up.' } : call],
        finishReason: answers ? { unified: 'stop', raw: 'stop' } : { unified: 'tool-calls', raw: 'tool_calls' },
        usage,
        warnings: [],
      };
    },
  });

const findOrder = tool({
  inputSchema: z.object({ id: z.string() }),
  execute({ id }) {
    throw new RangeError(`order ${id} is not in the warehouse`);
  },
});

/** An app on the real AI SDK and the official gRPC exporter. Each user has one request, in which a tool fails. */
export async function runApp(users, grpcUrls) {
  const providers = grpcUrls.map(
    (url) =>
      new NodeTracerProvider({
        resource: resourceFromAttributes({ 'service.name': 'shop' }),
        spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter({ url }), { scheduledDelayMillis: 100 })],
      }),
  );
  providers[0].register();
  await Promise.all(
    users.map((user, index) =>
      generateText({
        model: model(),
        prompt: 'Where is my order A-17?',
        tools: { findOrder },
        stopWhen: stepCountIs(3),
        experimental_telemetry: {
          isEnabled: true,
          functionId: 'support',
          tracer: providers[index % providers.length].getTracer('ai'),
          metadata: { sessionId: `session-${user}`, userId: user },
        },
      }),
    ),
  );
  await Promise.all(providers.map((provider) => provider.shutdown()));
  context.disable();
}

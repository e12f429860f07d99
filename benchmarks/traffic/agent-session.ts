import type { Agent, ToolCall } from '../../src/demo/tracing/agent.ts';
import { Chat } from '../../src/demo/tracing/chat.ts';
import { genAiSdk } from '../../src/demo/tracing/gen-ai-sdk.ts';
import { Random } from '../../src/demo/tracing/random.ts';
import type { Failure, Recorder } from '../../src/demo/tracing/recorder.ts';
import { vercelSdk } from '../../src/demo/tracing/vercel-sdk.ts';
import type { Prose } from './prose.ts';

/** Typical lengths, in characters. */
export interface TextSizes {
  instructions: number;
  message: number;
  toolOutput: number;
  reply: number;
}

const TOOLS = ['search_docs', 'lookup_order', 'read_file', 'query_records', 'get_account', 'create_ticket'];
const AGENTS = [
  { name: 'support', sdk: genAiSdk, provider: 'openai', model: 'gpt-4o-mini' },
  { name: 'research', sdk: genAiSdk, provider: 'anthropic', model: 'claude-sonnet-4-5' },
  { name: 'orders', sdk: genAiSdk, provider: 'openai', model: 'gpt-4.1' },
  { name: 'drafting', sdk: vercelSdk, provider: 'openai', model: 'gpt-4o-mini' },
];

/** Returns a player of chats of a few minutes, which says how many agent runs each one holds. */
export function agentSessions(prose: Prose, sizes: TextSizes): (recorder: Recorder) => number {
  const fixed = new Random(0);
  const agents: Agent[] = AGENTS.map((agent) => ({ ...agent, instructions: prose(fixed, sizes.instructions) }));

  return (recorder) => {
    const { random } = recorder;
    const agent = random.pick(agents);
    const chat = new Chat(recorder);
    let runs = 0;
    for (let turns = random.int(1, 6); turns > 0; turns--) {
      const length = random.pick([0, 1, 1, 1, 2, 3]);
      const calls = Array.from({ length }, () => toolCall(random, prose, sizes));
      const message = prose(random, sizes.message) + personalDetail(random);
      chat.ask(agent, { message, calls, reply: prose(random, sizes.reply) });
      if (calls.length > 0) runs++;
      recorder.pause(50);
    }
    return runs;
  };
}

function toolCall(random: Random, prose: Prose, sizes: TextSizes): ToolCall {
  const name = random.pick(TOOLS);
  return {
    name,
    input: { query: prose(random, 30), limit: random.int(1, 20) },
    output: {
      id: `rec_${random.hex(6)}`,
      updated: new Date(random.between(1.6e12, 1.75e12)).toISOString().slice(0, 10),
      total: random.int(100, 99_999) / 100,
      text: prose(random, sizes.toolOutput),
    },
    failure: random.chance(0.03) ? upstreamFailure(random, name) : undefined,
  };
}

export function upstreamFailure(random: Random, caller: string): Failure {
  return {
    type: 'UpstreamError',
    message: `Request ${random.uuid()} failed after ${random.int(100, 9000)} ms`,
    frames: [
      'fetchJson (file:///app/src/upstream.js:41:11)',
      'process.processTicksAndRejections (node:internal/process/task_queues:95:5)',
      `async ${caller} (file:///app/src/handlers.js:88:20)`,
    ],
  };
}

/** One message in twenty gives redaction something to replace, in each span that sends it again. */
function personalDetail(random: Random): string {
  if (!random.chance(0.05)) return '';
  const address = `customer${random.int(1, 99_999)}@example.com`;
  return ` You can reach me at ${random.pick([address, `+1 415 555 01${random.int(10, 99)}`])}.`;
}

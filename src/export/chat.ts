import type { RunTrajectory, Step } from '../analysis/trajectory/index.ts';
import type { RunSummary } from '../reading/index.ts';
import { type AgentTurn, argumentsOf, resultOf, separateReply, toTurns } from './turns.ts';

interface Message {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string | null;
  tool_calls?: { id: string; type: 'function'; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
}

/** OpenAI's chat messages. */
export function toChat(run: RunSummary, { instructions, steps }: RunTrajectory): object {
  const { run_id, session_id, task_id, agent, kind, result, reason } = run;
  const reply = separateReply(steps);
  const messages: Message[] = [
    ...(instructions ? [{ role: 'system' as const, content: instructions }] : []),
    ...conversation(steps, new Set()),
    ...(reply ? [{ role: 'assistant' as const, content: reply }] : []),
  ];
  return { messages, metadata: { run_id, session_id, task_id, agent, kind, result, reason } };
}

/** An agent that took over carries the conversation on. One that a tool call started shows as that call's result. */
function conversation(steps: readonly Step[], usedIds: Set<string>): Message[] {
  return toTurns(steps, usedIds).flatMap((turn): Message[] => {
    if (turn.kind === 'user') return turn.text ? [{ role: 'user', content: turn.text }] : [];
    if (turn.kind === 'subagent') return conversation(turn.steps, usedIds).filter(({ role }) => role !== 'user');
    return turn.kind === 'agent' ? exchange(turn) : [];
  });
}

/** The format demands an answer to every call, so one that never returned gets an empty one. */
function exchange({ model, calls }: AgentTurn): Message[] {
  const text = model?.text ?? '';
  if (calls.length === 0) return text ? [{ role: 'assistant', content: text }] : [];
  return [
    {
      role: 'assistant',
      content: text || null,
      tool_calls: calls.map((call) => ({
        id: call.id,
        type: 'function',
        function: { name: call.name, arguments: JSON.stringify(argumentsOf(call)) },
      })),
    },
    ...calls.map(({ id, tool }): Message => ({ role: 'tool', tool_call_id: id, content: tool ? resultOf(tool) : '' })),
  ];
}

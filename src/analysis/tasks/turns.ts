import type { UserMessage } from '../../spans/facts.ts';
import type { AiCall } from '../calls/index.ts';
import { isHousekeeping, type Request, type TopAgents } from './requests.ts';
import type { TaskTurn } from './task.ts';

/** Of the prompts in one request, the call that carries the user's own. */
function leadingCall({ ai }: Request, isFirstTurn: boolean): AiCall | undefined {
  const calls = ai.filter((call) => call.facesUser && !call.systemOnly);
  if (calls.every((call) => call.message?.text === calls[0]?.message?.text)) return calls[0];
  // A second message in a chat's opening request is one that the app added to the user's first.
  const minHistory = isFirstTurn && calls[0]?.message?.turn === 1 ? 3 : 2;
  const rank = ({ message }: AiCall) => {
    if (!message) return 1;
    if (isHousekeeping(message)) return 0;
    return message.turn >= minHistory ? 3 : 2;
  };
  return calls.reduce((best, call) => (rank(call) > rank(best) ? call : best));
}

function replyTo(lead: AiCall, { ai }: Request): string {
  const answers = (call: AiCall) => call.facesUser && call.reply !== '' && call.message?.text === lead.message?.text;
  return ai.findLast(answers)?.reply ?? '';
}

/** For each request of one chat, in order: its turn, or undefined when it brings no new message from the user. */
export function findTurns(requests: readonly Request[], agents: TopAgents): (TaskTurn | undefined)[] {
  const textsByTurn = new Map<number, Set<string>>();
  let last: { message: UserMessage | undefined } | undefined;
  let awaitsTools = false;

  const isNew = (message: UserMessage | undefined): boolean => {
    if (!message) return !awaitsTools;
    if (message.resent && last && last.message?.text === message.text) return false;
    const seen = textsByTurn.get(message.turn) ?? new Set();
    textsByTurn.set(message.turn, seen);
    return message.text === '' || seen.size < seen.add(message.text).size;
  };

  return requests.map((request) => {
    const call = leadingCall(request, last === undefined);
    if (!call) return undefined;
    const { message } = call;
    const starts = isNew(message);
    awaitsTools = request.ai.findLast((other) => other.facesUser)?.finish === 'tools' && !agents[call.node.index];
    if (!starts) return undefined;
    last = { message };
    return { user: message?.text ?? '', reply: replyTo(call, request), call, ai: request.ai, tools: request.tools };
  });
}

import type { ToolRequest, ToolResult } from '../../spans/facts.ts';
import type { AiCall, ToolCall } from './types.ts';

/** A tool call that a model asked for, and what became of it. */
export interface Asked {
  request: ToolRequest;
  by: AiCall;
  position: number;
  call: ToolCall | undefined;
}

/** An AI call, with the tool calls that it asked for or that followed it. */
export interface Round {
  call: AiCall;
  asked: Asked[];
}

/** How many of the latest AI calls are searched for the one that asked, which keeps the work linear. */
const MAX_OPEN_ROUNDS = 64;
export const MAX_REQUESTS_PER_ROUND = 512;

export const asksForTools = ({ call, asked }: Round): boolean => asked.length > 0 || call.finish === 'tools';
const hasNoOutput = (call: AiCall): boolean => call.asked.length === 0 && call.reply === '' && !call.error;
export const mayHaveAsked = (round: Round): boolean => asksForTools(round) || hasNoOutput(round.call);

/** A request that only its result shows. */
export function unrecordedRequest({ name, id, input }: ToolResult, round: Round | undefined): Asked | undefined {
  if (name === undefined || !round || !hasNoOutput(round.call)) return undefined;
  const asked = { request: { name, id, input }, by: round.call, position: -1, call: undefined };
  if (round.asked.length < MAX_REQUESTS_PER_ROUND) round.asked.push(asked);
  return asked;
}

export function latest(
  rounds: readonly Round[],
  fits: (round: Round) => boolean,
  limit = MAX_OPEN_ROUNDS,
): Round | undefined {
  for (let at = rounds.length - 1; at >= 0 && at >= rounds.length - limit; at--) {
    if (fits(rounds[at] as Round)) return rounds[at];
  }
  return undefined;
}

export const isNamed = ({ name }: ToolRequest, tool: ToolCall): boolean =>
  name === tool.name || (tool.handoff && name.startsWith('transfer'));

/** A traced function need not have the name that the model knows it by, so any open request is better than none. */
export function closestRequest(requests: readonly Asked[], tool: ToolCall, id: number | undefined): Asked | undefined {
  let best: Asked | undefined;
  let bestScore = -1;
  for (const asked of requests) {
    const { name, input } = asked.request;
    if (asked.call || (id !== undefined && asked.request.id !== undefined && name !== tool.name)) continue;
    const score = (isNamed(asked.request, tool) ? 2 : 0) + (input !== undefined && input === tool.input ? 1 : 0);
    if (score > bestScore) [best, bestScore] = [asked, score];
  }
  return tool.via === 'agent' || bestScore >= 2 ? best : undefined;
}

/** It ran between the request that asked for it and the one that carried its result. */
export function callInMessages({ request, by, position }: Asked, reader: AiCall): ToolCall {
  const startMs = Math.min(by.node.endMs, reader.node.startMs);
  return {
    node: undefined,
    layers: [],
    within: by.within,
    anchor: by.node,
    via: 'agent',
    name: request.name,
    input: request.input,
    startMs,
    endMs: reader.node.startMs,
    status: 'ok',
    invalid: false,
    handoff: false,
    askedBy: by,
    request: position,
    readBy: undefined,
  };
}

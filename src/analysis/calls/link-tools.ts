import { addTo } from '../../collections/group-by.ts';
import type { ToolResult } from '../../spans/facts.ts';
import { toolResultError } from '../errors/index.ts';
import { byStart, contains, type SpanNode } from '../tree/index.ts';
import {
  type Asked,
  asksForTools,
  callInMessages,
  closestRequest,
  isNamed,
  latest,
  MAX_REQUESTS_PER_ROUND,
  mayHaveAsked,
  type Round,
  unrecordedRequest,
} from './rounds.ts';
import { callId } from './tool-spans.ts';
import type { AiCall, Scopes, ToolCall } from './types.ts';

/** How many calls, such as a guardrail's, may come between a request for a tool and its span. */
const SIDE_CALLS = 4;

/**
 * Ties each tool span to the AI call that asked for it and to the one that read its result. Returns every tool call,
 * in start order: those with spans, and those that show only as a request and a result in the messages.
 */
export function linkTools(ai: readonly AiCall[], spans: readonly ToolCall[], scopes: Scopes): ToolCall[] {
  const linker = new Linker(scopes);
  let next = 0;
  for (const call of ai) {
    if (call.kind !== 'model') continue;
    for (let tool = spans[next]; tool && byStart(tool.anchor, call.node) < 0; tool = spans[++next])
      linker.addSpan(tool);
    linker.addCall(call);
  }
  for (const tool of spans.slice(next)) linker.addSpan(tool);
  for (const tool of spans) {
    // An MCP client's span with no AI around it is the user's own agent calling the server below it.
    const isOutside = !tool.askedBy && !tool.within && !scopes.topAgent[tool.anchor.index];
    if (isOutside && tool.layers.some(({ span }) => span.facts.kind === 'mcp')) tool.via = 'mcp';
  }
  if (linker.inMessages.length === 0) return [...spans];
  return spans.concat(linker.inMessages).sort((a, b) => a.startMs - b.startMs || a.anchor.index - b.anchor.index);
}

class Linker {
  readonly inMessages: ToolCall[] = [];
  private readonly scopes: Scopes;
  private readonly byId = new Map<number, Asked>();
  /** By the tool or subagent that they were made in, else by trace. */
  private readonly rounds = new Map<SpanNode | string, Round[]>();
  /** With no span around them, the calls of one loop are each a trace of their own. */
  private readonly parentless: Round[] = [];

  constructor(scopes: Scopes) {
    this.scopes = scopes;
  }

  addCall(call: AiCall): void {
    const key = call.within ?? call.node.span.traceId;
    const { results } = call;
    if (results.length > 0) {
      const allKnown = results.every(({ id }) => id !== undefined && this.byId.has(id));
      const round = allKnown ? undefined : this.answeredRound(call, this.rounds.get(key) ?? this.parentless);
      for (let position = 0; position < results.length; position++) {
        this.addResult(results[position] as ToolResult, call, position, round);
      }
    }
    const round = {
      call,
      asked: call.asked.map((request, position) => ({ request, by: call, position, call: undefined })),
    };
    for (const asked of round.asked) if (asked.request.id !== undefined) this.byId.set(asked.request.id, asked);
    addTo(this.rounds, key, round);
    if (!call.node.parent) this.parentless.push(round);
  }

  addSpan(tool: ToolCall): void {
    const id = callId(tool);
    const known = id === undefined ? undefined : this.byId.get(id);
    const round = known && !known.call ? undefined : this.askingRound(tool);
    let asked = known && !known.call ? known : round && closestRequest(round.asked, tool, id);
    if (!asked && round) {
      asked = { request: { name: tool.name, id }, by: round.call, position: -1, call: undefined };
      if (round.asked.length < MAX_REQUESTS_PER_ROUND) round.asked.push(asked);
    }
    if (!asked) return;
    if (id !== undefined) this.byId.set(id, asked);
    asked.call = tool;
    // An MCP call that the app's own model asked for is a step of that agent.
    if (asked.position !== -1) tool.via = 'agent';
    tool.askedBy = asked.by;
    tool.request = asked.position;
    if (asked.request.name === tool.name) tool.input ??= asked.request.input;
  }

  private askingRound(tool: ToolCall): Round | undefined {
    const { index, span, parent } = tool.anchor;
    const loop = this.scopes.loop[index];
    const isNear = ({ call: { node } }: Round) => !loop || contains(loop, node) || contains(node, loop);
    const rounds = this.rounds.get(tool.within ?? span.traceId);
    if (rounds) {
      const awaitsIt = ({ asked }: Round) => asked.some(({ call, request }) => !call && isNamed(request, tool));
      const near =
        latest(rounds, (round) => isNear(round) && asksForTools(round), SIDE_CALLS) ?? latest(rounds, isNear);
      // Lost spans can cut a tool off from the AI call that asked for it.
      return near && awaitsIt(near) ? near : (latest(rounds, awaitsIt, 1) ?? near);
    }
    const last = parent || tool.via !== 'agent' ? undefined : this.parentless.at(-1);
    return last && asksForTools(last) && last.call.node.chat === tool.anchor.chat ? last : undefined;
  }

  /** The same user's message marks the calls of one loop among several that run at once. */
  private answeredRound(reader: AiCall, rounds: readonly Round[]): Round | undefined {
    const sameLoop = ({ call }: Round) => call.message?.text === reader.message?.text;
    return latest(rounds, (round) => asksForTools(round) && sameLoop(round)) ?? latest(rounds, mayHaveAsked, 1);
  }

  private addResult(result: ToolResult, reader: AiCall, position: number, round: Round | undefined): void {
    const unread = (asked: Asked) =>
      !asked.call?.readBy &&
      (result.id === undefined || asked.request.id === undefined) &&
      (result.name === undefined || result.name === asked.request.name || asked.position === -1);
    const known = result.id === undefined ? undefined : this.byId.get(result.id);
    const asked = known ?? round?.asked.find(unread) ?? unrecordedRequest(result, round);
    if (asked && result.id !== undefined) this.byId.set(result.id, asked);
    if (!asked || asked.call?.readBy) return;
    // The result of a final answer is the framework's own acknowledgement.
    if (!asked.call && asked.position !== -1 && asked.by.finish === 'stop') return;
    if (!asked.call) {
      asked.call = callInMessages(asked, reader);
      this.inMessages.push(asked.call);
    }
    const { call } = asked;
    call.readBy = { call: reader, position };
    if (result.failure === undefined || call.status !== 'ok') return;
    // A span that recorded the call knows better than the wording of its result.
    const spanIsSilent = call.layers.every(({ span }) => (span.facts.tool?.id ?? span.facts.tool?.input) === undefined);
    if (!spanIsSilent) return;
    call.status = 'failed';
    call.invalid ||= toolResultError(call.name, result.failure).cause === 'tool_invalid_input';
  }
}

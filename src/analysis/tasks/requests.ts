import type { UserMessage } from '../../spans/facts.ts';
import type { AiCall, Scopes, ToolCall } from '../calls/index.ts';
import { byStart, type SpanNode } from '../tree/index.ts';
import { sameLane } from './timeline.ts';

/** The calls that the app made in one go, which answer at most one message from the user. */
export interface Request {
  /** The span that gives it its chat and surface. */
  place: SpanNode;
  /** Whether one of its calls faces the user; the first of those is then its `place`. */
  facesUser: boolean;
  ai: AiCall[];
  tools: ToolCall[];
  startMs: number;
  endMs: number;
}

export type TopAgents = Scopes['topAgent'];

const HOUSEKEEPING =
  /^(?:[^.\n]{0,60}\b(?:title|summari[sz]e|summary|follow-up questions|tags)\b[^.\n]{0,60}\b(?:this|the|following|above|user'?s?) (?:chat|conversation|thread|(?:first )?message)|(?:classify|categori[sz]e|moderate|route)\b[^.\n]{0,60}\b(?:message|request|query|intent|conversation|input)\b)/i;

/** A prompt about the chat itself, such as for its title, which an app sends beside the user's message. */
export const isHousekeeping = (message: UserMessage | undefined) => !!message && HOUSEKEEPING.test(message.text);

const hasHistory = ({ facesUser, message }: AiCall) => facesUser && !!message && message.turn > 1;

function startsRequest(call: AiCall, current: Request, agents: TopAgents, windowMs: number): boolean {
  const { node, message } = call;
  const paused = node.startMs - current.endMs > windowMs;
  if (!call.facesUser || !current.facesUser) return paused;
  if (!sameLane(node, current.place)) return true;
  const previous = current.ai.findLast((other) => other.facesUser);
  if (message?.resent || previous?.finish === 'tools') return false;
  if (isHousekeeping(message)) return false;

  // One trace can hold a whole chat: the user then had time to write, or another agent span answers a longer history.
  const agent = agents[node.index];
  const sameAgent = agent !== undefined && agent === agents[previous?.node.index ?? -1];
  const followsOn = !!message && !!previous?.message && message.turn > previous.message.turn;
  if (paused) return followsOn || !sameAgent;
  const afterSideCall = isHousekeeping(previous?.message) || previous?.message?.text.includes(message?.text ?? '');
  return followsOn && agent !== undefined && !sameAgent && !afterSideCall;
}

function withinTraces(ai: readonly AiCall[], tools: readonly ToolCall[], agents: TopAgents, windowMs: number) {
  const requests: Request[] = [];
  const latest = new Map<string, Request>();
  const join = (node: SpanNode, startMs: number, endMs: number, current: Request | undefined) => {
    const request = current ?? { place: node, facesUser: false, ai: [], tools: [], startMs, endMs };
    request.endMs = Math.max(request.endMs, endMs);
    if (!current) {
      latest.set(node.span.traceId, request);
      requests.push(request);
    }
    return request;
  };

  let nextTool = 0;
  const addToolsWhile = (cameFirst: (tool: ToolCall) => boolean) => {
    for (let tool = tools[nextTool]; tool && cameFirst(tool); tool = tools[++nextTool]) {
      join(tool.anchor, tool.startMs, tool.endMs, latest.get(tool.anchor.span.traceId)).tools.push(tool);
    }
  };
  for (const call of ai) {
    const { node } = call;
    addToolsWhile((tool) => (tool.startMs - node.startMs || tool.anchor.index - node.index) < 0);
    const current = latest.get(node.span.traceId);
    const goesOn = current && !startsRequest(call, current, agents, windowMs);
    const request = join(node, node.startMs, node.endMs, goesOn ? current : undefined);
    request.ai.push(call);
    if (call.facesUser && !request.facesUser) {
      request.place = node;
      request.facesUser = true;
    }
  }
  addToolsWhile(() => true);
  return requests;
}

const onlyHousekeeping = ({ ai }: Request) => ai.length === 1 && isHousekeeping(ai[0]?.message);

/** Whether one of two requests, in different traces, is a side call made while the other was answered. */
function belongTogether(earlier: Request, later: Request, chatHasBegun: boolean, windowMs: number): boolean {
  if (earlier.place.chat && later.place.chat && earlier.place.chat !== later.place.chat) return false;
  const pauseMs = later.startMs - earlier.endMs;
  if (pauseMs > windowMs) return false;
  if (onlyHousekeeping(earlier) || onlyHousekeeping(later)) return true;
  const standsAlone = earlier.ai.length === 1 && !earlier.ai.some(hasHistory);
  const text = earlier.ai[0]?.message?.text;
  if (standsAlone && text && text === later.ai[0]?.message?.text) return true;
  if (pauseMs >= 0) return false;
  return !later.ai.some(hasHistory) || (chatHasBegun && standsAlone);
}

function absorb(request: Request, other: Request): void {
  for (const call of other.ai) request.ai.push(call);
  for (const tool of other.tools) request.tools.push(tool);
  request.endMs = Math.max(request.endMs, other.endMs);
  if (other.facesUser && (!request.facesUser || !request.place.chat)) request.place = other.place;
  request.facesUser ||= other.facesUser;
}

/** Groups the AI's calls, given in start order, by the request they serve. */
export function findRequests(
  ai: readonly AiCall[],
  tools: readonly ToolCall[],
  agents: TopAgents,
  windowMs: number,
): Request[] {
  const requests: Request[] = [];
  const merged = new Set<Request>();
  const firstOnSurface = new Map<string, Request>();
  const lastOnSurface = new Map<string, Request>();
  const lastInChat = new Map<string, Request>();
  for (const request of withinTraces(ai, tools, agents, windowMs)) {
    const { chat, surface, span } = request.place;
    const earlier = lastInChat.get(chat) ?? lastOnSurface.get(surface);
    const chatHasBegun = earlier !== firstOnSurface.get(surface);
    const together =
      earlier &&
      earlier.place.span.traceId !== span.traceId &&
      belongTogether(earlier, request, chatHasBegun, windowMs);
    if (together) {
      absorb(earlier, request);
      merged.add(earlier);
    } else requests.push(request);
    const kept = together ? earlier : request;
    if (!firstOnSurface.has(surface)) firstOnSurface.set(surface, kept);
    lastOnSurface.set(surface, kept);
    if (chat) lastInChat.set(chat, kept);
  }
  for (const request of merged) request.ai.sort((a, b) => byStart(a.node, b.node));
  return requests;
}

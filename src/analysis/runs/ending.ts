import type { Finish } from '../../spans/facts.ts';
import type { Cause } from '../../spans/span-error.ts';
import type { AiCall, Scopes, ToolCall } from '../calls/index.ts';
import type { SpanNode } from '../tree/index.ts';
import type { RunParts } from './types.ts';

export const RESULTS = {
  completed: 'completed',
  handoff: 'completed',
  max_turns: 'failed',
  max_budget: 'failed',
  context_length: 'failed',
  max_output_tokens: 'failed',
  refusal: 'failed',
  content_filter: 'failed',
  tool_error: 'failed',
  error: 'failed',
  user_abort: 'failed',
  no_result: 'no_result',
  unknown: 'unknown',
} as const;

export type Reason = keyof typeof RESULTS;

/** What a run's own spans, outside its tools and subagents, show of its end. */
interface End {
  lastCall: AiCall | undefined;
  /** The tool calls after the last AI call. */
  lastTools: ToolCall[];
  /** The agent, step and wrapper spans that were still open after the last AI call began, outermost first. */
  frames: SpanNode[];
  /** The frames that stand for the whole run or for an agent in it. */
  holders: SpanNode[];
  /** The error causes of the last AI call and of the holders. */
  causes: Cause[];
  hasPendingCall: boolean;
  handedOff: boolean;
  /** The span that held the run was never exported. */
  holderIsMissing: boolean;
}

type Rule = (end: End) => Reason | undefined;

const STOPS: Partial<Record<Finish, Reason>> = {
  length: 'max_output_tokens',
  content_filter: 'content_filter',
  refusal: 'refusal',
  context_length: 'context_length',
  max_turns: 'max_turns',
  max_budget: 'max_budget',
  cancelled: 'user_abort',
};

const finishOf = (node: SpanNode) => node.span.facts.finish;
const hasFailed = (end: End) =>
  end.causes.length > 0 || end.lastCall?.finish === 'error' || end.holders.some((n) => finishOf(n) === 'error');

const userStopped: Rule = (end) =>
  end.causes.includes('cancelled') || (end.lastCall && end.lastTools.some((tool) => tool.status === 'cancelled'))
    ? 'user_abort'
    : undefined;

const stopOf = (finish: Finish | undefined) => finish && STOPS[finish];

const statedStop: Rule = ({ frames, lastCall }) => {
  const stopped = frames.find((node) => stopOf(finishOf(node)));
  return stopOf(stopped ? finishOf(stopped) : lastCall?.finish);
};

const callNeverReturned: Rule = (end) => (end.hasPendingCall && !hasFailed(end) ? 'no_result' : undefined);

const modelRejected: Rule = (end) => {
  if (end.causes.includes('ai_context_length')) return 'context_length';
  return end.causes.includes('ai_content_filter') ? 'content_filter' : undefined;
};

/** An agent with no model spans may have read the failures, so there its own error must confirm it. */
const lastToolsFailed: Rule = (end) => {
  const allFailed = end.lastTools.length > 0 && end.lastTools.every((tool) => tool.status === 'failed');
  return allFailed && (end.lastCall || hasFailed(end)) ? 'tool_error' : undefined;
};

const failed: Rule = (end) => (hasFailed(end) ? 'error' : undefined);

const endNotShown: Rule = ({ frames, lastCall, holderIsMissing }) =>
  holderIsMissing || lastCall?.finish === 'unfinished' || frames.some((node) => finishOf(node) === 'unfinished')
    ? 'unknown'
    : undefined;

const endedOnHandoff: Rule = ({ lastTools }) => (lastTools.some((tool) => tool.handoff) ? 'handoff' : undefined);

function lastFinish({ lastCall, lastTools, holders }: End): Finish | undefined {
  if (!lastCall)
    return holders.map(({ span }) => span.facts.finish ?? (span.facts.reply && 'stop')).find(Boolean) || undefined;
  if (lastTools.length > 0) return lastCall.finish;
  // The provider may have run the tools in the answer itself; the agent then says that it is done.
  if (lastCall.finish === 'tools' && holders.some((node) => finishOf(node) === 'stop')) return 'stop';
  if (lastCall.finish) return lastCall.finish;
  return lastCall.reply || holders.some(({ span }) => span.facts.finish === 'stop' || span.facts.reply)
    ? 'stop'
    : undefined;
}

const stillAskedForTools: Rule = (end) => (lastFinish(end) === 'tools' ? 'max_turns' : undefined);

const answered: Rule = (end) => {
  if (lastFinish(end) !== 'stop') return undefined;
  return end.handedOff ? 'handoff' : 'completed';
};

const RULES: readonly Rule[] = [
  userStopped,
  statedStop,
  callNeverReturned,
  modelRejected,
  lastToolsFailed,
  failed,
  endNotShown,
  endedOnHandoff,
  stillAskedForTools,
  answered,
];

/** How a run of the app's own agent ended: the reason of the first rule that applies. */
export function findReason(run: RunParts, nodes: readonly SpanNode[], scopes: Scopes): Reason {
  const end = readEnd(run, nodes, scopes);
  for (const rule of RULES) {
    const reason = rule(end);
    if (reason) return reason;
  }
  return 'unknown';
}

function readEnd({ tops, ai, tools }: RunParts, nodes: readonly SpanNode[], scopes: Scopes): End {
  const [first] = tops as [SpanNode];
  // A run can be the work of an MCP tool or a command, whose calls are then all within that span.
  const delegates = scopes.subagents.has(first) || (first.span.facts.tool && tools[0]?.node !== first);
  const level = delegates ? first : scopes.within[first.index];
  const ownTools = tools.filter((tool) => tool.within === level);
  const lastCall = ai.findLast(
    (call) => call.kind === 'model' && call.within === level && !call.node.span.facts.decides,
  );
  const lastStart = lastCall?.node.startMs ?? 0;
  const isLast = (tool: ToolCall) => (tool.askedBy ? tool.askedBy === lastCall : tool.startMs >= lastStart);

  const frames: SpanNode[] = [];
  const holders: SpanNode[] = [];
  const causes = lastCall?.error ? [lastCall.error.cause] : [];
  for (const top of tops) {
    for (let index = top.index; index <= top.lastIndex; index++) {
      const node = nodes[index] as SpanNode;
      const isOwn = node === top || (scopes.within[index] === level && !scopes.subagents.has(node));
      const { role } = node.span.facts;
      const isFrame = role === 'agent' || role === 'plumbing' || role === 'app';
      if (!isOwn || !isFrame || (node.endMs <= lastStart && node !== top)) continue;
      frames.push(node);
      if (node !== top && role !== 'agent') continue;
      holders.push(node);
      if (node.span.error) causes.push(node.span.error.cause);
    }
  }
  const { facts, parentSpanId } = first.span;
  const isWhole = facts.role === 'agent' || (tops.length === 1 && (facts.role === 'app' || facts.http !== undefined));
  return {
    lastCall,
    lastTools: lastCall ? ownTools.filter(isLast) : ownTools.slice(-1),
    frames,
    holders,
    causes,
    hasPendingCall: tools.some((tool) => tool.status === 'pending'),
    handedOff: ownTools.some((tool) => tool.handoff),
    holderIsMissing: !isWhole && !first.parent && parentSpanId !== '' && (tops.length > 1 || facts.role !== 'plumbing'),
  };
}

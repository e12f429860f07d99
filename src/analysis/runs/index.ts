import { hash } from 'node:crypto';
import { sortInPlace } from '../../collections/sort-in-place.ts';
import type { RunKind } from '../../spans/facts.ts';
import { type Calls, type Scopes, type ToolCall, totalUsage } from '../calls/index.ts';
import { byStart, type SpanNode, type SpanTree } from '../tree/index.ts';
import { findReason, RESULTS } from './ending.ts';
import { outline } from './outline.ts';
import { findOutsideRuns } from './outside-runs.ts';
import { findOwnRuns } from './own-runs.ts';
import { countRetries } from './retries.ts';
import { encodeShape } from './shape.ts';
import type { Run, RunParts } from './types.ts';

export type { Run, RunParts } from './types.ts';

/** The agent runs in a tree, in the order they started. A pause of `toolPauseMs` ends a run of MCP or CLI calls. */
export function findRuns(tree: SpanTree, calls: Calls, toolPauseMs: number): Run[] {
  const runs = findOwnRuns(tree, calls).concat(findOutsideRuns(calls.tools, toolPauseMs));
  sortInPlace(runs, (a, b) => byStart(a.tops[0] as SpanNode, b.tops[0] as SpanNode));
  return runs.map((parts) => toRun(parts, tree, calls.scopes));
}

function toRun(parts: RunParts, tree: SpanTree, scopes: Scopes): Run {
  const { tops, ai, tools } = parts;
  const [top] = tops as [SpanNode];
  const [firstTool] = tools as [ToolCall];
  const { traceId, spanId, service, environment, release } = top.span;
  const firstKnown = (read: (node: SpanNode) => string | undefined) =>
    read(top) || read(ai[0]?.node ?? top) || read(firstTool.anchor) || '';
  const { ai_calls, input_tokens, output_tokens, cost_usd } = totalUsage(ai);
  const { repeats, repairs } = countRetries(tools);
  const reason = firstTool.via === 'agent' ? findReason(parts, tree.nodes, scopes) : 'unknown';
  const { startMs, endMs } = timeSpan(parts);
  return {
    tops,
    ai,
    tools,
    chat: firstKnown((node) => node.chat),
    firstToolCallMs: firstTool.startMs,
    row: {
      run_id: hash('sha256', `run\n${traceId}${spanId}\n${firstTool.via}`).slice(0, 32),
      trace_id: traceId,
      service,
      environment,
      release,
      user_id: firstKnown((node) => node.user),
      agent: top.agent || firstKnown((node) => scopes.agent[node.index]),
      kind: kindOf(parts, firstTool, scopes),
      surface: firstKnown((node) => node.surface),
      start_time: startMs,
      duration_ms: endMs - startMs,
      ai_calls,
      tool_calls: tools.length,
      failed_tool_calls: tools.filter((tool) => tool.status === 'failed').length,
      repeats,
      repairs,
      input_tokens,
      output_tokens,
      cost_usd,
      result: RESULTS[reason],
      reason,
      shape: encodeShape(outline(parts, tree.nodes, scopes)),
    },
  };
}

function ownKind(node: SpanNode | undefined): RunKind | undefined {
  const kind = node?.span.facts.kind;
  return kind === 'mcp' || kind === 'cli' ? undefined : kind;
}

function kindOf({ tops, tools }: RunParts, firstTool: ToolCall, scopes: Scopes): RunKind {
  if (firstTool.via !== 'agent') return firstTool.via;
  const [top] = tops as [SpanNode];
  const stated = ownKind(top.parent) ?? ownKind(top) ?? ownKind(scopes.topAgent[firstTool.anchor.index]);
  if (stated && stated !== 'genai') return stated;
  if (tools.every((tool) => !tool.node)) return 'llm_wrapper';
  return stated ?? 'traced';
}

/** From the topmost spans or, where they have no usable time, from the calls. */
function timeSpan({ tops, ai, tools }: RunParts): { startMs: number; endMs: number } {
  let timed = tops.filter((node) => node.timed);
  if (timed.length === 0)
    timed = [...ai.map((call) => call.node), ...tools.map((tool) => tool.anchor)].filter((node) => node.timed);
  const fallback = (tops[0] as SpanNode).startMs;
  return {
    startMs: timed.reduce((start, node) => Math.min(start, node.startMs), timed[0]?.startMs ?? fallback),
    endMs: timed.reduce((end, node) => Math.max(end, node.endMs), timed[0]?.endMs ?? fallback),
  };
}

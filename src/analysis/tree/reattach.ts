import type { SpanNode } from './node.ts';

/** Start times are often rounded to whole milliseconds. */
const ROUNDING_MS = 2;
/** A subagent starts and ends about when the tool that runs it does. */
const TOOL_OVERHEAD_MS = 250;
/** How many of the spans that started last are tried as a parent, which keeps the work linear. */
const MAX_CANDIDATES = 32;

export const covers = (outer: SpanNode, inner: SpanNode): boolean =>
  outer.timed &&
  inner.timed &&
  outer.startMs <= inner.startMs + ROUNDING_MS &&
  inner.endMs <= outer.endMs + ROUNDING_MS;

/**
 * Repairs two faults of instrumentations by time, within one trace in start order. Returns whether it changed a parent.
 * A span whose parent is missing goes under the agent that was running. An agent recorded beside the agent whose
 * tool ran it goes under that tool.
 */
export function reattach(trace: readonly SpanNode[]): boolean {
  const agents = trace.filter((node) => node.span.facts.role === 'agent');
  if (agents.length === 0) return false;
  const moves: [child: SpanNode, parent: SpanNode][] = [];

  const orphans = trace.filter((node) => !node.parent && node.span.parentSpanId !== '');
  if (orphans.length > 0) {
    const roots = new Map<SpanNode, SpanNode>();
    findParents(orphans, agents, moves, (agent, orphan) => covers(agent, orphan) && rootOf(agent, roots) !== orphan);
  }
  if (agents.length > 1) {
    const tools = trace.filter(({ span, parent }) => span.facts.role === 'tool' && parent?.span.facts.role === 'agent');
    findParents(agents, tools, moves, ranAgent);
  }
  for (const [child, parent] of moves) child.parent = parent;
  return moves.length > 0;
}

function ranAgent(tool: SpanNode, agent: SpanNode): boolean {
  const isBeside = agent.parent !== undefined && tool.parent !== agent && tool.parent?.parent === agent.parent;
  const overhead = tool.endMs - tool.startMs - (agent.endMs - agent.startMs);
  return isBeside && covers(tool, agent) && overhead <= TOOL_OVERHEAD_MS && agent.endMs - agent.startMs > overhead;
}

function findParents(
  children: readonly SpanNode[],
  candidates: readonly SpanNode[],
  moves: [SpanNode, SpanNode][],
  fits: (candidate: SpanNode, child: SpanNode) => boolean,
): void {
  let started = 0;
  for (const child of children) {
    while ((candidates[started]?.startMs ?? Infinity) <= child.startMs + ROUNDING_MS) started++;
    const recent = candidates.slice(Math.max(0, started - MAX_CANDIDATES), started);
    const fitting = recent.filter((candidate) => fits(candidate, child));
    const parent =
      fitting.findLast(({ startMs, endMs }) => startMs <= child.startMs && child.startMs < endMs) ?? fitting.at(-1);
    if (parent) moves.push([child, parent]);
  }
}

function rootOf(start: SpanNode, known: Map<SpanNode, SpanNode>): SpanNode {
  const path: SpanNode[] = [];
  let node = start;
  for (; node.parent && !known.has(node); node = node.parent) path.push(node);
  const root = known.get(node) ?? node;
  for (const passed of path) known.set(passed, root);
  return root;
}

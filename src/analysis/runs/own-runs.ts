import { groupBy } from '../../collections/group-by.ts';
import { sortInPlace } from '../../collections/sort-in-place.ts';
import type { AiCall, Calls, ToolCall } from '../calls/index.ts';
import { byStart, contains, type SpanNode, type SpanTree } from '../tree/index.ts';
import { DisjointSets } from './disjoint-sets.ts';
import type { RunParts } from './types.ts';

type Loops = DisjointSets<SpanNode>;

/** The runs of the app's own agents: each has at least one tool call. */
export function findOwnRuns(tree: SpanTree, calls: Calls): RunParts[] {
  const tools = calls.tools.filter((tool) => tool.via === 'agent');
  if (tools.length === 0) return [];
  const loops: Loops = new DisjointSets();
  joinLoops(tools, calls, loops);
  joinHandoffs(tools, calls, loops);
  joinOrphans(tree, calls, loops);
  addCommonAncestors(tree, loops);

  // Whatever lies below a run's topmost span is in that run, another loop included.
  const tops: SpanNode[] = [];
  for (const node of sortInPlace([...loops.items()], (a, b) => a.index - b.index)) {
    const outer = tops.at(-1);
    if (outer && contains(outer, node)) loops.join(outer, node);
    else tops.push(node);
  }
  const runAt: (RunParts | undefined)[] = new Array(tree.nodes.length);
  const runs = [...groupBy(sortInPlace(tops, byStart), (top) => loops.find(top)).values()].map((own) => {
    const run: RunParts = { tops: own, ai: [], tools: [] };
    for (const top of own) for (let index = top.index; index <= top.lastIndex; index++) runAt[index] = run;
    return run;
  });
  for (const call of calls.ai) runAt[call.node.index]?.ai.push(call);
  for (const tool of tools) runAt[tool.anchor.index]?.tools.push(tool);
  return runs;
}

/**
 * A tool call's run is the outermost agent span above it. Without one, it is the span that also holds the AI calls
 * around the tool call, since the nearest span is often just one step of the loop.
 */
function joinLoops(tools: readonly ToolCall[], { ai, scopes }: Calls, loops: Loops): void {
  const lift = (node: SpanNode) => scopes.topAgent[node.index] ?? node;
  let following: Map<AiCall, AiCall> | undefined;
  for (const { node, anchor, askedBy, readBy } of tools) {
    const own = lift(anchor);
    loops.find(own);
    if (node && own !== node) continue;
    following ??= followingCalls(ai);
    const holder = scopes.loop[anchor.index] ?? anchor.parent;
    if (own === anchor && holder) loops.join(own, holder);
    if (askedBy) loops.join(own, lift(askedBy.node));
    // A request that failed is sent again, with the same results.
    let reader = readBy?.call ?? (askedBy && following.get(askedBy));
    for (; reader; reader = reader.error ? following.get(reader) : undefined) {
      loops.join(own, lift(reader.node));
    }
  }
}

/** For each AI call, the next one in its trace that brings no new message from the user. */
function followingCalls(ai: readonly AiCall[]): Map<AiCall, AiCall> {
  const following = new Map<AiCall, AiCall>();
  const latest = new Map<SpanNode | string, AiCall>();
  for (const call of ai) {
    if (call.kind !== 'model') continue;
    const { span, parent, chat } = call.node;
    const key = call.within ?? (parent || span.parentSpanId ? span.traceId : `chat ${chat}`);
    const previous = latest.get(key);
    const continues = (call.results.length === 0 || previous?.error) && (!call.message || call.message.resent);
    if (previous && continues) following.set(previous, call);
    latest.set(key, call);
  }
  return following;
}

/** The agent that takes over is sometimes recorded after the one that handed off, not inside it. */
function joinHandoffs(tools: readonly ToolCall[], { scopes }: Calls, loops: Loops): void {
  if (!tools.some((tool) => tool.handoff)) return;
  const handingOff = new Set(tools.filter((tool) => tool.handoff).map((tool) => scopes.topAgent[tool.anchor.index]));
  for (const parent of new Set([...handingOff].map((agent) => agent?.parent))) {
    const agents = parent?.children.filter((child) => child.span.facts.role === 'agent') ?? [];
    for (const [position, agent] of agents.entries()) {
      const next = agents[position + 1];
      if (next && handingOff.has(agent)) loops.join(agent, next);
    }
  }
}

/** Spans that name the same missing parent were under one span, which was never exported. */
function joinOrphans({ roots }: SpanTree, { scopes }: Calls, loops: Loops): void {
  const orphans = roots.filter(({ span, index }) => span.parentSpanId !== '' && !scopes.topAgent[index]);
  if (orphans.length < 2) return;
  const inLoop = new Set(loops.items());
  for (const siblings of groupBy(orphans, ({ span }) => span.traceId + span.parentSpanId).values()) {
    const tool = siblings.find(
      (node) => inLoop.has(node) && (node.span.facts.tool || node.span.facts.role === 'model'),
    );
    if (!tool) continue;
    for (const node of siblings) if (node.span.facts.tool || node.span.facts.role === 'model') loops.join(tool, node);
  }
}

function addCommonAncestors({ roots, nodes }: SpanTree, loops: Loops): void {
  if (!loops.hasJoined) return;
  const rootAt: SpanNode[] = new Array(nodes.length);
  for (const root of roots) rootAt.fill(root, root.index, root.lastIndex + 1);
  for (const loop of groupBy([...loops.items()], (node) => loops.find(node)).values()) {
    if (loop.length === 1) continue;
    for (const members of groupBy(loop, (node) => rootAt[node.index]).values()) {
      let ancestor = members[0] as SpanNode;
      for (const member of members) while (ancestor.parent && !contains(ancestor, member)) ancestor = ancestor.parent;
      loops.join(members[0] as SpanNode, ancestor);
    }
  }
}

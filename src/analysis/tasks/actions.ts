import { groupBy } from '../../collections/group-by.ts';
import type { SpanRole } from '../../spans/facts.ts';
import { operationName } from '../errors/index.ts';
import type { Run } from '../runs/index.ts';
import { byStart, type SpanNode, type SpanTree } from '../tree/index.ts';
import type { TimerSettings } from './settings.ts';
import { findTicks } from './timers.ts';

const isAiWork = (role: SpanRole) => role === 'agent' || role === 'model' || role === 'tool';

/** By span index: 1 where the span, or one below it, is an agent, an AI call or a tool call. */
export function markAiWork({ nodes }: SpanTree): Uint8Array {
  const holds = new Uint8Array(nodes.length);
  for (let index = nodes.length - 1; index >= 0; index--) {
    const { span, parent } = nodes[index] as SpanNode;
    if (isAiWork(span.facts.role)) holds[index] = 1;
    if (holds[index] && parent) holds[parent.index] = 1;
  }
  return holds;
}

/** The app's own spans that hold no AI work and are not inside a run or another action, in the order they started. */
export function findActions(tree: SpanTree, runs: readonly Run[]): SpanNode[] {
  if (!tree.nodes.some((node) => node.span.facts.role === 'app')) return [];
  const holdsAiWork = markAiWork(tree);
  const runTops = new Set(runs.flatMap((run) => run.tops));
  const actions: SpanNode[] = [];
  for (let index = 0; index < tree.nodes.length; index++) {
    const node = tree.nodes[index] as SpanNode;
    const { role, background } = node.span.facts;
    const isAction = role === 'app' && !holdsAiWork[index] && !runTops.has(node);
    if (isAction && !background) actions.push(node);
    const endsSearch = role !== 'app' && role !== 'plumbing' && role !== 'decision';
    if (isAction || background || endsSearch || runTops.has(node)) index = node.lastIndex;
  }
  return actions.sort(byStart);
}

/** The events, given in start order, that recur under one name on one surface at a steady interval. */
export function detectTimers(events: readonly SpanNode[], settings: TimerSettings): Set<SpanNode> {
  const timers = new Set<SpanNode>();
  if (events.length < settings.minEvents) return timers;
  for (const alike of groupBy(events, (node) => `${node.surface}\n${node.span.name}`).values()) {
    const ticks = findTicks(
      alike.map((node) => node.startMs),
      settings,
    );
    for (const [position, node] of alike.entries()) if (ticks[position]) timers.add(node);
  }
  return timers;
}

/** An action's own HTTP status, else that of the last request below it. */
export function httpStatusOf(action: SpanNode, tree: SpanTree): number | undefined {
  if (action.span.facts.http !== undefined) return action.span.facts.http;
  let last: SpanNode | undefined;
  for (const node of subtree(action, tree)) {
    if (node.span.facts.http !== undefined && (!last || node.endMs > last.endMs)) last = node;
  }
  return last?.span.facts.http;
}

export const subtree = (node: SpanNode, tree: SpanTree) => tree.nodes.slice(node.index, node.lastIndex + 1);

export const actionName = (action: SpanNode) => operationName(action.span.name);

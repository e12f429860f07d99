import { groupBy } from '../../collections/group-by.ts';
import type { Span } from '../../spans/span.ts';
import { markSkewed } from './clock-skew.ts';
import { breakCycles, linkParents } from './link-parents.ts';
import { newNode, type SpanNode, type SpanTree } from './node.ts';
import { reattach } from './reattach.ts';
import { type TreeSettings, treeSettings } from './settings.ts';

export { byStart, contains, type SpanNode, type SpanTree } from './node.ts';
export { covers } from './reattach.ts';

const DEFAULTS = treeSettings.parse({});

/** Arranges unique spans, of any number of traces. The result does not depend on their order. */
export function buildTree(spans: readonly Span[], settings: TreeSettings = DEFAULTS): SpanTree {
  const traces = groupBy(spans.map(newNode).sort(byTimeThenId), (node) => node.span.traceId);
  const roots: SpanNode[] = [];
  for (const trace of traces.values()) {
    linkParents(trace);
    breakCycles(trace);
    const traceStart = markSkewed(trace, settings.maxClockSkew);
    if (reattach(trace)) breakCycles(trace);
    const user = trace.find((node) => node.user)?.user ?? '';
    const chat = trace.find((node) => node.chat)?.chat ?? '';
    for (const node of trace) {
      (node.parent?.children ?? roots).push(node);
      if (node.parent) continue;
      node.user ||= user;
      node.chat ||= chat;
      if (!node.timed) node.startMs = node.endMs = traceStart;
    }
  }
  roots.sort(byTimeThenId);
  return { nodes: walk(roots), roots };
}

function walk(roots: readonly SpanNode[]): SpanNode[] {
  const nodes: SpanNode[] = [];
  const waiting = roots.toReversed();
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    node.index = nodes.length;
    nodes.push(node);
    const { children } = node;
    for (const child of children) inherit(child, node);
    if (children.some((child) => !child.timed)) children.sort(byTimeThenId);
    for (let position = children.length - 1; position >= 0; position--) waiting.push(children[position] as SpanNode);
  }
  for (const node of nodes.toReversed()) node.lastIndex = node.children.at(-1)?.lastIndex ?? node.index;
  return nodes;
}

function inherit(child: SpanNode, parent: SpanNode): void {
  child.user ||= parent.user;
  child.chat ||= parent.chat;
  child.document ||= parent.document;
  child.surface ||= parent.surface;
  child.agent ||= parent.agent;
  if (!child.timed) child.startMs = child.endMs = parent.startMs;
}

/** Of two siblings that start in the same millisecond, the one that ends first came first. */
function byTimeThenId(a: SpanNode, b: SpanNode): number {
  return (
    a.startMs - b.startMs ||
    a.endMs - b.endMs ||
    compareText(a.span.traceId, b.span.traceId) ||
    compareText(a.span.spanId, b.span.spanId)
  );
}

const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

import { sortInPlace } from '../../collections/sort-in-place.ts';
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
  const roots: SpanNode[] = [];
  for (const trace of nodesByTrace(spans)) {
    sortInPlace(trace, byTimeThenId);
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
  sortInPlace(roots, byTimeThenId);
  return { nodes: walk(roots), roots };
}

/** A trace's spans mostly come together, and comparing two ids is cheaper than looking one up. */
function nodesByTrace(spans: readonly Span[]): Iterable<SpanNode[]> {
  const traces = new Map<string, SpanNode[]>();
  let trace: SpanNode[] = [];
  for (const span of spans) {
    if (span.traceId !== trace[0]?.span.traceId) {
      trace = traces.get(span.traceId) ?? [];
      traces.set(span.traceId, trace);
    }
    trace.push(newNode(span));
  }
  return traces.values();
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
  for (let index = nodes.length - 1; index >= 0; index--) {
    const node = nodes[index] as SpanNode;
    node.lastIndex = Math.max(node.lastIndex, index);
    if (node.parent) node.parent.lastIndex = Math.max(node.parent.lastIndex, node.lastIndex);
  }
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

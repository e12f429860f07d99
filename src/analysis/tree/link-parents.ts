import type { SpanNode } from './node.ts';

/** Sets each span's parent within one trace, given in start order. */
export function linkParents(trace: readonly SpanNode[]): void {
  const byId = new Map<string, SpanNode>();
  for (const node of trace) byId.set(node.span.spanId, node);
  for (const node of trace) node.parent = byId.get(node.span.parentSpanId);
}

/** Cuts each cycle of parents above the span in it that comes first in `trace`. */
export function breakCycles(trace: readonly SpanNode[]): void {
  const reachedFrom = new Int32Array(trace.length).fill(-1);
  for (const [position, node] of trace.entries()) node.index = position;
  for (const start of trace) {
    let node: SpanNode | undefined = start;
    for (; node && reachedFrom[node.index] === -1; node = node.parent) reachedFrom[node.index] = start.index;
    if (!node || reachedFrom[node.index] !== start.index) continue;
    let first = node;
    for (let other = node.parent; other && other !== node; other = other.parent) {
      if (other.index < first.index) first = other;
    }
    first.parent = undefined;
  }
}

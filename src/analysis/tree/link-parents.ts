import type { SpanNode } from './node.ts';

/** Up to this many spans, searching a trace is cheaper than indexing it. */
const SHORT_TRACE = 16;

/** Sets each span's parent within one trace, given in start order. */
export function linkParents(trace: readonly SpanNode[]): void {
  const byId = trace.length > SHORT_TRACE ? new Map(trace.map((node) => [node.span.spanId, node])) : undefined;
  for (const node of trace) {
    const id = node.span.parentSpanId;
    node.parent = byId ? byId.get(id) : trace.find(({ span }) => span.spanId === id);
  }
}

/** Cuts each cycle of parents above the span in it that comes first in `trace`. */
export function breakCycles(trace: readonly SpanNode[]): void {
  for (let position = 0; position < trace.length; position++) (trace[position] as SpanNode).index = position;
  if (trace.every(({ parent, index }) => !parent || parent.index < index)) return;
  const reachedFrom = trace.map(() => -1);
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

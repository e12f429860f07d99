import type { SpanNode } from './node.ts';

/** Marks the spans of one trace that ended too far from its root, and returns the time to put such a root at. */
export function markSkewed(trace: readonly SpanNode[], maxSkewMs: number): number {
  const root = referenceSpan(trace);
  if (!root) return 0;
  for (const node of trace) {
    // The end decides: a span that started long ago and ended now is merely long.
    if (node.endMs < root.startMs - maxSkewMs || node.endMs > root.endMs + maxSkewMs) node.timed = false;
  }
  return root.startMs;
}

/** The trace's root or, where it has no single one with a time, the span in the middle. */
function referenceSpan(trace: readonly SpanNode[]): SpanNode | undefined {
  const roots = trace.filter((node) => node.timed && !node.parent);
  if (roots.length === 1) return roots[0];
  const stated = roots.filter((node) => node.span.parentSpanId === '');
  if (stated.length === 1) return stated[0];
  const timed = trace.filter((node) => node.timed).sort((a, b) => a.endMs - b.endMs || a.startMs - b.startMs);
  return timed[(timed.length - 1) >> 1];
}

import type { Span } from '../../spans/span.ts';

/** A span in its place, with what it takes from the spans around it. An absent text is `''`. */
export interface SpanNode {
  readonly span: Span;
  parent: SpanNode | undefined;
  /** In the order they started. */
  readonly children: SpanNode[];
  /** Its position in `SpanTree.nodes`. Its descendants follow it, up to and including `lastIndex`. */
  index: number;
  lastIndex: number;
  /** False for a zero or skewed time: it then has no duration, sits at its parent's start and must move no bound. */
  timed: boolean;
  startMs: number;
  endMs: number;
  user: string;
  chat: string;
  document: string;
  surface: string;
  agent: string;
}

export interface SpanTree {
  /** Every span once, depth first: loop forwards to pass values down, backwards to pass them up. */
  readonly nodes: readonly SpanNode[];
  /** In the order they started. A trace with missing parents has several. */
  readonly roots: readonly SpanNode[];
}

export function newNode(span: Span): SpanNode {
  const { facts } = span;
  return {
    span,
    parent: undefined,
    children: [],
    index: -1,
    lastIndex: -1,
    timed: span.startMs > 0,
    startMs: span.startMs,
    endMs: span.endMs,
    user: facts.user ?? '',
    chat: facts.chat ?? '',
    document: facts.document ?? '',
    surface: facts.surface ?? '',
    agent: facts.agent ?? '',
  };
}

/** Whether `inner` is `outer` or lies below it. */
export const contains = (outer: SpanNode, inner: SpanNode): boolean =>
  outer.index <= inner.index && inner.index <= outer.lastIndex;

/** Start times are often whole milliseconds and tie, so the position in the tree decides then. */
export const byStart = (a: SpanNode, b: SpanNode): number => a.startMs - b.startMs || a.index - b.index;

import type { Span } from '../../spans/span.ts';
import { detectTimers, findActions, markAiWork, subtree } from '../tasks/actions.ts';
import { buildTree, byStart, type SpanNode, type SpanTree } from '../tree/index.ts';
import type { AnalysisSettings } from './settings.ts';

/** Most sessions are over before any rule could divide them, and need no tree. */
function isTooSmallToDivide(spans: readonly Span[], { gap, maxDuration, maxSpans }: AnalysisSettings['stretches']) {
  let first = Number.POSITIVE_INFINITY;
  let last = 0;
  for (const { startMs } of spans) {
    first = Math.min(first, startMs);
    last = Math.max(last, startMs);
  }
  return spans.length <= maxSpans && last - first < Math.min(gap, maxDuration);
}

/** By span index: 1 for timer events, the spans below them, and the plumbing that holds nothing else. */
function markBackground(tree: SpanTree, settings: AnalysisSettings): Uint8Array {
  const actions = findActions(tree, []);
  const timers = detectTimers(actions, settings.timers);
  const holdsWork = markAiWork(tree);
  const holdsTimer = new Uint8Array(tree.nodes.length);
  const background = new Uint8Array(tree.nodes.length);
  for (const action of actions) if (!timers.has(action)) holdsWork[action.index] = 1;
  for (const node of tree.nodes) {
    const isTimer = timers.has(node) || node.span.facts.background === true;
    if (isTimer || (node.parent && background[node.parent.index])) holdsTimer[node.index] = background[node.index] = 1;
  }
  for (const { index, parent } of tree.nodes.toReversed()) {
    if (holdsTimer[index] && !holdsWork[index]) background[index] = 1;
    if (parent && holdsTimer[index]) holdsTimer[parent.index] = 1;
    if (parent && holdsWork[index]) holdsWork[parent.index] = 1;
  }

  // A request that polls, such as a health check, is a timer event even with no span of the app's own in it.
  const idleRoots = tree.roots.filter((root) => !holdsWork[root.index]);
  const polls = detectTimers(idleRoots, settings.timers);
  for (const root of idleRoots) {
    if (background[root.index] || polls.has(root)) for (const { index } of subtree(root, tree)) background[index] = 1;
  }
  return background;
}

/**
 * Divides one session's unique spans, in any order, into stretches in time order. A stretch begins at a start time
 * and nothing before it bears on it, so input that begins at one gives the same stretches from there on.
 */
export function splitStretches(spans: readonly Span[], settings: AnalysisSettings): Span[][] {
  if (spans.length === 0) return [];
  if (isTooSmallToDivide(spans, settings.stretches)) return [[...spans]];
  const { gap, maxDuration, maxSpans } = settings.stretches;
  const tree = buildTree(spans, settings.traces);
  const background = markBackground(tree, settings);

  let stretch: Span[] = [];
  const stretches = [stretch];
  let beganMs = 0;
  let previous: SpanNode | undefined;
  let anythingUntil = 0;
  let activeUntil = 0;
  // The tree puts a span with no usable time at its parent's start; traces with none at all are a stretch of their own.
  for (const node of tree.nodes.toSorted(byStart)) {
    const isActivity = !background[node.index];
    const quietSince = (isActivity && activeUntil) || anythingUntil;
    const isFull = stretch.length >= maxSpans || node.startMs - beganMs >= maxDuration;
    if (
      previous &&
      node.startMs !== previous.startMs &&
      (beganMs === 0 || isFull || node.startMs - quietSince >= gap)
    ) {
      stretch = [];
      stretches.push(stretch);
      beganMs = anythingUntil = activeUntil = 0;
    }
    stretch.push(node.span);
    previous = node;
    beganMs ||= node.startMs;
    anythingUntil = Math.max(anythingUntil, node.endMs);
    if (isActivity) activeUntil = Math.max(activeUntil, node.endMs);
  }
  return stretches;
}

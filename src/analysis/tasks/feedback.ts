import type { Feedback } from '../../spans/facts.ts';
import type { Span } from '../../spans/span.ts';
import type { SpanNode, SpanTree } from '../tree/index.ts';
import type { TaskSettings } from './settings.ts';
import type { Signal, Task } from './task.ts';
import { chatLane, marksOf, surfaceLane, Timeline } from './timeline.ts';

const ANYWHERE = '';

function signalOf({ type, score }: Feedback, settings: TaskSettings): Signal | undefined {
  if (type === 'thumbs_up') return 'feedback_positive';
  if (type === 'thumbs_down') return 'feedback_negative';
  if (type === 'correction') return 'correction';
  if (score === undefined) return undefined;
  if (score >= settings.positiveScore) return 'feedback_positive';
  return score <= settings.negativeScore ? 'feedback_negative' : undefined;
}

/** Each span's task: the one it is part of, else that of the last span below it, else that of its parent. */
function tasksBySpan(tasks: readonly Task[], { nodes }: SpanTree): Map<SpanNode, Task> {
  const owners = new Map<SpanNode, Task>();
  for (const task of tasks) {
    for (const node of task.spans.concat(task.actions)) owners.set(node, task);
    for (const { node } of task.tools) if (node) owners.set(node, task);
  }
  for (const node of nodes.toReversed()) {
    const task = owners.get(node);
    if (task && node.parent && !owners.has(node.parent)) owners.set(node.parent, task);
  }
  for (const node of nodes) {
    const task = node.parent && owners.get(node.parent);
    if (task && !owners.has(node)) owners.set(node, task);
  }
  return owners;
}

/** Feedback goes to the task of the span that it rates or, when it names none, to the task under way. */
export function applyFeedback(
  tasks: readonly Task[],
  tree: SpanTree,
  elsewhere: readonly Span[],
  settings: TaskSettings,
) {
  const given = tree.nodes.filter((node) => node.span.facts.feedback);
  if (given.length + elsewhere.length === 0) return;
  const owners = tasksBySpan(tasks, tree);
  const bySpanId = new Map([...owners].map(([node, task]) => [node.span.spanId, task]));
  const marks = tasks.flatMap(marksOf);
  const timeline = new Timeline(marks.concat(marks.map((mark) => ({ ...mark, lane: ANYWHERE }))));

  const underWay = (node: SpanNode) =>
    (node.span.facts.role === 'feedback' ? undefined : owners.get(node)) ??
    timeline.latest(chatLane(node.chat), node.startMs) ??
    timeline.latest(surfaceLane(node.surface), node.startMs) ??
    (node.surface ? undefined : timeline.latest(ANYWHERE, node.startMs));

  const apply = ({ facts: { feedback } }: Span, node?: SpanNode) => {
    const signal = feedback && signalOf(feedback, settings);
    const task = feedback?.spanId ? bySpanId.get(feedback.spanId) : node && underWay(node);
    if (signal) task?.signals.add(signal);
  };
  for (const node of given) apply(node.span, node);
  for (const span of elsewhere) apply(span);
}

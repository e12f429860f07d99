import type { Failure } from '../errors/failures.ts';
import type { SpanNode, SpanTree } from '../tree/index.ts';
import type { TaskSettings } from './settings.ts';
import { actionStep, wrapperStep } from './steps.ts';
import type { Task } from './task.ts';
import { chatLane, marksOf, surfaceLane, Timeline } from './timeline.ts';

/** By span index: the task of the one turn whose calls the span holds; null when it holds those of several. */
type Holders = readonly ({ task: Task } | null | undefined)[];

function findHolders(tasks: readonly Task[], { nodes }: SpanTree): Holders {
  const holders = new Array<Holders[number]>(nodes.length).fill(undefined);
  for (const task of tasks) {
    for (const turn of task.turns) {
      const holder = { task };
      for (const call of turn.ai) if (call.facesUser) holders[call.node.index] = holder;
    }
  }
  for (const { index, parent } of nodes.toReversed()) {
    const holder = holders[index];
    if (!parent || holder === undefined) continue;
    const known = holders[parent.index];
    holders[parent.index] = known === undefined || known === holder ? holder : null;
  }
  return holders;
}

/** A span around a turn can fail by itself, such as an agent that reaches its limit on steps. */
export function addWrappers(tasks: readonly Task[], tree: SpanTree, failures: readonly Failure[]): void {
  if (tasks.length === 0 || failures.length === 0) return;
  const holders = findHolders(tasks, tree);
  const isCounted = new Uint8Array(tree.nodes.length);
  for (const { node, repeated } of failures) if (repeated) isCounted[node.index] = 1;
  for (const task of tasks) for (const call of task.ai) for (const { index } of call.layers) isCounted[index] = 1;
  for (const node of tree.nodes) if (!isCounted[node.index]) holders[node.index]?.task.steps.push(wrapperStep(node));
}

/** Whether a name has one of the words, or ends with its past tense as event names do (`draft.copied`). */
function hasWord(name: string, wanted: readonly string[]): boolean {
  const words = (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []).map((word) => word.toLowerCase());
  const pastTense = (word: string) => `${word.replace(/e$/, '').replace(/y$/, 'i')}ed`;
  return wanted.some((word) => words.includes(word) || words.at(-1) === pastTense(word));
}

/** Gives each action taken in the middle of a conversation to its task, and returns the others. */
export function takeActions(
  tasks: readonly Task[],
  actions: readonly SpanNode[],
  tree: SpanTree,
  settings: TaskSettings,
): readonly SpanNode[] {
  if (tasks.length === 0 || actions.length === 0) return actions;
  const timeline = new Timeline(tasks.flatMap(marksOf));
  const nearest = [...findHolders(tasks, tree)];
  for (const { index, parent } of tree.nodes)
    if (parent && nearest[index] === undefined) nearest[index] = nearest[parent.index];

  const underWay = ({ chat, surface, startMs }: SpanNode) => {
    const onSurface = timeline.open(surfaceLane(surface), startMs, settings.conversationTail);
    return onSurface && ((chat && timeline.open(chatLane(chat), startMs, settings.conversationTail)) || onSurface);
  };
  // A function inside the request that answers a message, such as one that saves it, is not the user's doing.
  const answering = ({ index, parent, surface, startMs }: SpanNode) => {
    const task = nearest[index]?.task;
    const during =
      task && parent && surface === task.spans[0].surface && startMs <= task.endMs + settings.sideCallWindow;
    return during && startMs >= task.startMs - settings.conversationTail ? task : undefined;
  };

  const others: SpanNode[] = [];
  for (const action of actions) {
    const answered = answering(action);
    const task = answered ?? underWay(action);
    if (!task) {
      others.push(action);
      continue;
    }
    const step = actionStep('action', action, tree);
    task.actions.push(action);
    task.steps.push(step);
    if (!answered && !step.cause && hasWord(action.span.name, settings.resultWords)) task.signals.add('result_used');
  }
  return others;
}

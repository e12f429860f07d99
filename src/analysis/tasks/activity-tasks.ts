import { groupBy } from '../../collections/group-by.ts';
import type { Categoriser } from '../text/conversation.ts';
import type { SpanNode, SpanTree } from '../tree/index.ts';
import { actionName, subtree } from './actions.ts';
import { splitAtPauses } from './pauses.ts';
import type { TaskSettings } from './settings.ts';
import { actionStep } from './steps.ts';
import { addSpan, listInOrder, newTask, type Task } from './task.ts';

function mostFrequent(names: readonly string[]): string {
  const [first, second] = [...groupBy(names, (name) => name).values()].sort((a, b) => b.length - a.length);
  return first?.[0] !== undefined && first.length !== second?.length ? first[0] : 'mixed_activity';
}

function burstTask(burst: readonly [SpanNode, ...SpanNode[]], tree: SpanTree, categorise: Categoriser): Task {
  const names = burst.map(actionName);
  const summary = listInOrder(names);
  const task = newTask('activity', burst[0], { summary, category: categorise(summary) });
  task.name = mostFrequent(names);
  for (const action of burst) {
    addSpan(task, action);
    task.steps.push(actionStep('own', action, tree));
    for (const { span } of subtree(action, tree))
      if (span.facts.stage) task.stages.push(span.facts.stage.toLowerCase());
  }
  return task;
}

/** One task for each burst of actions on a surface that is long enough. */
export function activityTasks(
  actions: readonly SpanNode[],
  tree: SpanTree,
  categorise: Categoriser,
  settings: TaskSettings,
): Task[] {
  if (actions.length === 0) return [];
  return [...groupBy(actions, (action) => action.surface).values()]
    .flatMap((onSurface) => splitAtPauses(onSurface, settings.burstPause))
    .filter((burst) => burst.length >= settings.burstMinActions)
    .map((burst) => burstTask(burst, tree, categorise));
}

import type { Span } from '../../spans/span.ts';
import type { Calls } from '../calls/index.ts';
import type { Failure } from '../errors/failures.ts';
import type { Run } from '../runs/index.ts';
import type { Categoriser, ConversationReader } from '../text/conversation.ts';
import type { SpanTree } from '../tree/index.ts';
import { detectTimers, findActions } from './actions.ts';
import { activityTasks } from './activity-tasks.ts';
import { addWrappers, takeActions } from './around-conversations.ts';
import { assignRuns } from './assign-runs.ts';
import { conversationTasks, findChats } from './conversation-tasks.ts';
import { applyFeedback } from './feedback.ts';
import type { FunnelSettings, TaskSettings, TimerSettings } from './settings.ts';
import type { Task } from './task.ts';
import { separateServed, toolTasks } from './tool-tasks.ts';

export type { Task, TaskTurn } from './task.ts';
export { taskId, taskRow } from './task-row.ts';

export interface TaskRules {
  settings: { tasks: TaskSettings; timers: TimerSettings; funnels: FunnelSettings };
  readConversation: ConversationReader;
  categorise: Categoriser;
}

interface Stretch {
  tree: SpanTree;
  calls: Calls;
  runs: readonly Run[];
  failures: readonly Failure[];
  feedback: readonly Span[];
  durationMs: number;
}

/** A stretch's tasks in the order they started, and its messages from the user, which count even when it has no tasks. */
export function findTasks(stretch: Stretch, rules: TaskRules): { tasks: Task[]; userMessages: number } {
  const { tree, runs } = stretch;
  const settings = rules.settings.tasks;
  const { served, own } = separateServed(tree, stretch.calls);
  const chats = findChats(own, settings);
  const userMessages = chats.turns.reduce((sum, turns) => sum + turns.length, 0);
  if (tree.nodes.length < settings.minSpans || stretch.durationMs < settings.minDuration)
    return { tasks: [], userMessages };

  const conversations = conversationTasks(chats, rules.readConversation, settings);
  addWrappers(conversations, tree, stretch.failures);
  const events = findActions(tree, runs);
  const timers = detectTimers(events, rules.settings.timers);
  const actions = events.filter((event) => !timers.has(event));
  const tasks = conversations
    .concat(activityTasks(takeActions(conversations, actions, tree, settings), tree, rules.categorise, settings))
    .concat(toolTasks(served, rules.categorise, settings))
    .sort((a, b) => a.startMs - b.startMs);
  assignRuns(tasks, runs);
  applyFeedback(tasks, tree, stretch.feedback, settings);
  return { tasks, userMessages };
}

import { groupBy } from '../../collections/group-by.ts';
import { sortInPlace } from '../../collections/sort-in-place.ts';
import type { Calls } from '../calls/index.ts';
import type { ConversationReader } from '../text/conversation.ts';
import { byStart } from '../tree/index.ts';
import { findRequests, type Request } from './requests.ts';
import type { TaskSettings } from './settings.ts';
import { addAiCall, addToolCall, isOwnSpan } from './steps.ts';
import { addSpan, newTask, type Task, type TaskTurn } from './task.ts';
import { laneOf, marksOf, Timeline } from './timeline.ts';
import { findTurns } from './turns.ts';

const NO_GOAL = { summary: '', category: '' };

/** A stretch's chats, before they are divided. */
export interface Chats {
  /** The turns of each chat, or of each surface for messages with no chat id. */
  turns: TaskTurn[][];
  /** The requests that brought no new message: retries, decision models, the app's own prompts. */
  others: Request[];
}

export function findChats({ ai, tools, scopes }: Calls, settings: TaskSettings): Chats {
  const chats: Chats = { turns: [], others: [] };
  if (ai.length === 0) return chats;
  const agents = scopes.topAgent;
  const requests = findRequests(ai, tools, agents, settings.sideCallWindow);
  for (const chat of groupBy(requests, (request) => laneOf(request.place)).values()) {
    const turns = findTurns(chat, agents);
    for (const [position, request] of chat.entries()) if (!turns[position]) chats.others.push(request);
    if (turns.some(Boolean)) chats.turns.push(turns.filter((turn) => turn !== undefined));
  }
  return chats;
}

function addCalls(task: Task, { ai, tools }: Pick<Request, 'ai' | 'tools'>): void {
  for (const call of ai) {
    if (isOwnSpan(call)) addSpan(task, call.node);
    addAiCall(task, call);
  }
  for (const tool of tools) addToolCall(task, tool);
}

function divideChat(turns: readonly TaskTurn[], read: ConversationReader): Task[] {
  const reading = read(turns);
  const tasks: Task[] = [];
  for (const [position, turn] of turns.entries()) {
    const before = tasks.at(-1);
    const { startsTask = false, signals = [] } = reading.turns[position] ?? {};
    const task =
      before && !startsTask ? before : newTask('conversation', turn.call.node, reading.goals[tasks.length] ?? NO_GOAL);
    if (task !== before) tasks.push(task);
    if (before && task !== before) before.endedBy = turn.call.node;
    // What the user says is about the work so far; what the AI replies is about the new request.
    for (const signal of signals) (signal === 'error_or_tool_issue' ? task : (before ?? task)).signals.add(signal);
    task.turns.push(turn);
    addCalls(task, turn);
  }
  return tasks;
}

export function conversationTasks({ turns, others }: Chats, read: ConversationReader, settings: TaskSettings): Task[] {
  const tasks: Task[] = [];
  for (const chat of turns) for (const task of divideChat(chat, read)) tasks.push(task);
  if (others.length > 0) {
    const timeline = new Timeline(tasks.flatMap(marksOf));
    for (const request of others) {
      const lane = laneOf(request.place);
      // A decision model often reads a message just before the call that answers it.
      const next = request.facesUser ? undefined : timeline.latest(lane, request.endMs + settings.sideCallWindow);
      const task = next ?? timeline.latest(lane, request.startMs);
      if (task) addCalls(task, request);
    }
  }
  for (const task of tasks) sortInPlace(task.spans, byStart);
  return tasks;
}

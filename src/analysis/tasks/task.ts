import type { Cause } from '../../spans/span-error.ts';
import type { AiCall, ToolCall } from '../calls/index.ts';
import type { TaskRow } from '../rows.ts';
import type { Run } from '../runs/index.ts';
import type { Goal, TextSignal, Turn } from '../text/conversation.ts';
import type { SpanNode } from '../tree/index.ts';

export type Signal = TextSignal | 'result_used' | 'feedback_positive' | 'feedback_negative' | 'correction';

/** A user's message and the reply, with every call made to answer it. */
export interface TaskTurn extends Turn {
  /** The call that first carried the message. */
  call: AiCall;
  ai: AiCall[];
  tools: ToolCall[];
}

/** One operation, as far as it bears on a task's errors and outcome. */
export interface Step {
  /**
   * `own` is an AI call, a tool call or an activity's action. `action` is one in the middle of a conversation,
   * and `wrapper` a span around a turn's calls: these two matter only when they fail.
   */
  role: 'own' | 'action' | 'wrapper';
  operation: string;
  endMs: number;
  cause: Cause | undefined;
  httpStatus: number | undefined;
}

export interface Task {
  kind: TaskRow['kind'];
  name: string;
  goal: Goal;
  /** Its own spans, in the order they started: AI calls, actions, or calls from the user's agent. */
  spans: [SpanNode, ...SpanNode[]];
  /** The message that ended it, which is also the first span of the next task. */
  endedBy: SpanNode | undefined;
  /** The actions taken in the middle of a conversation. */
  actions: SpanNode[];
  turns: TaskTurn[];
  ai: AiCall[];
  tools: ToolCall[];
  runs: Run[];
  steps: Step[];
  signals: Set<Signal>;
  /** The funnel stages that an activity reached. */
  stages: string[];
  startMs: number;
  endMs: number;
}

export function newTask(kind: Task['kind'], first: SpanNode, goal: Goal): Task {
  return {
    kind,
    name: '',
    goal,
    spans: [first],
    endedBy: undefined,
    actions: [],
    turns: [],
    ai: [],
    tools: [],
    runs: [],
    steps: [],
    signals: new Set(),
    stages: [],
    startMs: first.startMs,
    endMs: first.endMs,
  };
}

export function addSpan(task: Task, node: SpanNode): void {
  if (node !== task.spans[0]) task.spans.push(node);
  if (!node.timed) return;
  task.startMs = Math.min(task.startMs, node.startMs);
  task.endMs = Math.max(task.endMs, node.endMs);
}

const MAX_LISTED = 20;

/** Names in order, with repeats in a row written once. */
export function listInOrder(names: readonly string[]): string {
  const listed = names.filter((name, position) => name !== names[position - 1]);
  return listed.slice(0, MAX_LISTED).join(', ') + (listed.length > MAX_LISTED ? ', …' : '');
}

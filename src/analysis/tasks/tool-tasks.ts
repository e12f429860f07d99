import { groupBy } from '../../collections/group-by.ts';
import type { Calls, ToolCall } from '../calls/index.ts';
import type { Categoriser } from '../text/conversation.ts';
import type { SpanNode, SpanTree } from '../tree/index.ts';
import { splitAtPauses } from './pauses.ts';
import type { TaskSettings } from './settings.ts';
import { addAiCall, addToolCall } from './steps.ts';
import { addSpan, listInOrder, newTask, type Task } from './task.ts';

/** A call from the user's own agent, with the AI calls that the app made to serve it. */
export interface ServedCall {
  tool: ToolCall;
  ai: Calls['ai'];
  startMs: number;
  endMs: number;
}

/** Sets apart the calls to the app's MCP server or command-line tool, and everything below them. */
export function separateServed({ nodes }: SpanTree, calls: Calls): { served: ServedCall[]; own: Calls } {
  if (calls.tools.every((tool) => tool.via === 'agent')) return { served: [], own: calls };
  const incoming = calls.tools.filter((tool) => tool.via !== 'agent');
  const above = new Map<SpanNode, ServedCall>(
    incoming.map((tool) => [tool.anchor, { tool, ai: [], startMs: tool.startMs, endMs: tool.endMs }]),
  );
  for (const node of nodes) {
    const outer = node.parent && above.get(node.parent);
    if (outer) above.set(node, outer);
  }
  for (const call of calls.ai) above.get(call.node)?.ai.push(call);
  return {
    served: incoming.flatMap((tool) => {
      const call = above.get(tool.anchor);
      return call?.tool === tool ? [call] : [];
    }),
    own: {
      scopes: calls.scopes,
      ai: calls.ai.filter((call) => !above.has(call.node)),
      tools: calls.tools.filter((tool) => !above.has(tool.anchor)),
    },
  };
}

function byStatement(calls: readonly ServedCall[]): Task[] {
  const tasks: Task[] = [];
  for (const { tool, ai } of calls) {
    const statement = tool.anchor.span.facts.intent ?? '';
    let task = tasks.at(-1);
    if (!task || (statement && task.goal.summary && statement !== task.goal.summary)) {
      task = newTask('tool', tool.anchor, { summary: '', category: '' });
      tasks.push(task);
    }
    task.goal.summary ||= statement;
    addSpan(task, tool.anchor);
    addToolCall(task, tool);
    for (const call of ai) addAiCall(task, call);
  }
  return tasks;
}

/** Calls in a row with one statement of intent are a task; a long pause also starts a new one. */
export function toolTasks(served: readonly ServedCall[], categorise: Categoriser, settings: TaskSettings): Task[] {
  if (served.length === 0) return [];
  const tasks = [...groupBy(served, ({ tool }) => `${tool.anchor.surface}\n${tool.anchor.chat}`).values()]
    .flatMap((calls) => splitAtPauses(calls, settings.toolPause))
    .flatMap(byStatement);
  for (const { goal, tools } of tasks) {
    goal.summary ||= listInOrder(tools.map((tool) => tool.name));
    goal.category = categorise(goal.summary);
  }
  return tasks;
}

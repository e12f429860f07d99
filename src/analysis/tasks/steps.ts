import type { AiCall, ToolCall } from '../calls/index.ts';
import { reportedError } from '../errors/failures.ts';
import { httpCause, operationName } from '../errors/index.ts';
import type { SpanNode, SpanTree } from '../tree/index.ts';
import { actionName, httpStatusOf } from './actions.ts';
import type { Step, Task } from './task.ts';

/** An agent's span is one only where it stands in for AI calls that were not recorded. */
export const isOwnSpan = (call: AiCall) => call.kind === 'model' || call.facesUser;

export function addAiCall(task: Task, call: AiCall): void {
  task.ai.push(call);
  if (!isOwnSpan(call) || task.kind !== 'conversation') return;
  task.steps.push({
    role: 'own',
    operation: operationName(call.node.span.name),
    endMs: call.node.endMs,
    cause: call.error?.cause,
    // The provider's 200 says nothing about whether the user got what they wanted.
    httpStatus: undefined,
  });
}

function toolCause(tool: ToolCall): Step['cause'] {
  const recorded = tool.layers.find((layer) => layer.span.error)?.span.error;
  if (recorded) return recorded.cause;
  if (tool.status === 'failed') return reportedError(tool).cause;
  return tool.status === 'cancelled' ? 'cancelled' : undefined;
}

export function addToolCall(task: Task, tool: ToolCall): void {
  task.tools.push(tool);
  if (tool.anchor.timed) task.endMs = Math.max(task.endMs, tool.endMs);
  if (tool.status === 'pending') return;
  task.steps.push({
    role: 'own',
    // Some SDKs give every tool's span one name.
    operation: `tool ${tool.name}`,
    endMs: tool.endMs,
    cause: toolCause(tool),
    httpStatus: tool.via === 'agent' ? undefined : tool.node?.span.facts.http,
  });
}

export function actionStep(role: Step['role'], action: SpanNode, tree: SpanTree): Step {
  const httpStatus = httpStatusOf(action, tree);
  const cause = action.span.error?.cause ?? httpCause(httpStatus);
  return { role, operation: actionName(action), endMs: action.endMs, cause, httpStatus };
}

export const wrapperStep = ({ span, endMs }: SpanNode): Step => ({
  role: 'wrapper',
  operation: `around ${operationName(span.name)}`,
  endMs,
  cause: span.error?.cause,
  httpStatus: undefined,
});

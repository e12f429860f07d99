import type { SpanError } from '../../spans/span-error.ts';
import type { ToolCall } from '../calls/index.ts';
import type { SpanNode, SpanTree } from '../tree/index.ts';
import { CAUSES } from './causes.ts';
import { toolResultError } from './index.ts';

export interface Failure {
  node: SpanNode;
  error: SpanError;
  /** It only passes on the failure of a span below it. */
  repeated: boolean;
}

/** A parent is compared with this many of the failures below it, which keeps the work linear. */
const MAX_COMPARED = 16;

/** A failed status with no exception or message of its own, such as a server span's 500 above the handler that threw. */
const saysNothing = ({ cause, type, message }: SpanError) =>
  message === '' && cause !== 'ai_content_filter' && (cause !== 'exception' || type === '');

function repeats(parent: SpanError, child: SpanError): boolean {
  if (parent.fingerprint === child.fingerprint) return true;
  // A request that counts as failed is not explained by a 404 that it received.
  if (!CAUSES[child.cause].counts && child.cause !== 'cancelled') return false;
  return saysNothing(parent) || (child.message !== '' && parent.message.includes(child.message));
}

/** Every span with a cause, and every failed tool call that left no failed span. */
export function findFailures(tree: SpanTree, tools: readonly ToolCall[]): Failure[] {
  const failures: Failure[] = [];
  const below = new Map<SpanNode, SpanError[]>();
  for (let index = tree.nodes.length - 1; index >= 0; index--) {
    const node = tree.nodes[index] as SpanNode;
    const { error } = node.span;
    const inner = below.size > 0 ? below.get(node) : undefined;
    if (!error && !inner) continue;
    if (error) failures.push({ node, error, repeated: inner?.some((child) => repeats(error, child)) ?? false });
    if (!node.parent) continue;
    const known = [...(below.get(node.parent) ?? []), ...(error ? [error] : []), ...(inner ?? [])];
    below.set(node.parent, known.slice(0, MAX_COMPARED));
  }
  failures.reverse();

  for (const tool of tools) {
    if (tool.status !== 'failed' || (tool.node && (tool.node.span.error || below.has(tool.node)))) continue;
    failures.push({ node: tool.anchor, error: reportedError(tool), repeated: false });
  }
  return failures;
}

export const reportedError = ({ name, readBy }: ToolCall): SpanError =>
  toolResultError(name, readBy?.call.results[readBy.position]?.failure ?? '');

import type { ToolCall } from '../calls/index.ts';

/**
 * Repeats: calls after the first with the same tool and input. Repairs: the next call to a tool after its failed call,
 * with different input. A call whose input was not recorded is neither.
 */
export function countRetries(tools: readonly ToolCall[]): { repeats: number; repairs: number } {
  const counts = { repeats: 0, repairs: 0 };
  if (tools.length < 2) return counts;
  const byName = new Map<string, { inputs: Set<number>; failed: ToolCall | undefined }>();
  for (const call of tools) {
    const tool = byName.get(call.name) ?? { inputs: new Set(), failed: undefined };
    byName.set(call.name, tool);
    const { input } = call;
    if (input !== undefined && tool.inputs.has(input)) counts.repeats++;
    if (input !== undefined) tool.inputs.add(input);

    const { failed } = tool;
    if (failed && !madeTogether(failed, call)) {
      if (input !== undefined && failed.input !== undefined && input !== failed.input) counts.repairs++;
      tool.failed = undefined;
    }
    if (call.status === 'failed') tool.failed = call;
  }
  return counts;
}

/** A call that the model asked for in the same breath is no answer to the other's failure. */
const madeTogether = (a: ToolCall, b: ToolCall): boolean =>
  a.askedBy !== undefined && a.askedBy === b.askedBy && a.request !== -1 && b.request !== -1;

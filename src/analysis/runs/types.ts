import type { AiCall, ToolCall } from '../calls/index.ts';
import type { RunRow } from '../rows.ts';
import type { SpanNode } from '../tree/index.ts';

/** The spans and calls of one run, or of a task's own turns. */
export interface RunParts {
  /** The span that holds the run or, where it has none, its topmost spans. Everything below them is in the run. */
  tops: SpanNode[];
  /** In the order they started, subagents' included. */
  ai: AiCall[];
  tools: ToolCall[];
}

export interface Run extends RunParts {
  row: Omit<RunRow, 'task_id'>;
  chat: string;
  firstToolCallMs: number;
}

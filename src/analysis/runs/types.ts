import type { AiCall, ToolCall } from '../calls/index.ts';
import type { RunRow } from '../rows.ts';
import type { SpanNode } from '../tree/index.ts';

export interface Run {
  row: Omit<RunRow, 'task_id'>;
  chat: string;
  firstToolCallMs: number;
  /** The span that holds the run or, where it has none, its topmost spans. Everything below them is in the run. */
  tops: SpanNode[];
  /** In the order they started, subagents' included. */
  ai: AiCall[];
  tools: ToolCall[];
}

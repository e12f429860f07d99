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

/** One step of a run's outline. `ref` is its step reference, such as `S9.1`. */
export type Entry = { ref: string } & (
  | { kind: 'user'; call: AiCall }
  | { kind: 'compaction'; call: AiCall }
  | { kind: 'model'; call: AiCall }
  | { kind: 'tool'; call: ToolCall }
  | { kind: 'repeat'; entries: Entry[] }
  | { kind: 'subagent'; node: SpanNode; entries: Entry[] }
  /** An embedding, with its call, or a retrieval, a decision or a failed span. */
  | { kind: 'other'; node: SpanNode; call: AiCall | undefined }
);

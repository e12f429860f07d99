import type { Finish, ToolRequest, ToolResult, UserMessage } from '../../spans/facts.ts';
import type { SpanError } from '../../spans/span-error.ts';
import type { SpanNode } from '../tree/index.ts';

/** One real request to a model, however many spans recorded it. */
export interface AiCall {
  /**
   * Only `model` counts in `ai_calls`. An `agent` stands in for the calls of an agent that records none,
   * with that agent's message, reply and usage. An `embedding` adds its cost and no tokens.
   */
  kind: 'model' | 'agent' | 'embedding';
  /** The outermost span that recorded it. */
  node: SpanNode;
  /** Every span that recorded it, outermost first. */
  layers: SpanNode[];
  /** The tool or subagent that it was made in. */
  within: SpanNode | undefined;
  error: SpanError | undefined;
  model: string;
  /** The agent that the app named. A subagent's calls carry the name of the agent that started it. */
  agent: string;
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  /** In US dollars; null when the model has no price. */
  cost: number | null;
  finish: Finish | undefined;
  /** False inside a tool or a subagent, and for a decision model or an embedding: the prompt is the app's own. */
  facesUser: boolean;
  /** The last user-role message. With neither this nor `systemOnly`, no messages were recorded. */
  message: UserMessage | undefined;
  systemOnly: boolean;
  reply: string;
  asked: readonly ToolRequest[];
  results: readonly ToolResult[];
}

/** One call to a tool that ran, however many spans recorded it. */
export interface ToolCall {
  /** Its outermost span; undefined for a call that shows only in the messages. */
  node: SpanNode | undefined;
  /** Every span that recorded it, outermost first. */
  layers: SpanNode[];
  /** The tool or subagent that it was made in. */
  within: SpanNode | undefined;
  /** Its span, else that of the AI call that asked for it: where its trace, chat and surface come from. */
  anchor: SpanNode;
  /** `mcp` and `cli` are calls from the user's own agent; `agent` is a call by the app's AI. */
  via: 'agent' | 'mcp' | 'cli';
  name: string;
  /** A hash of the input's JSON value; undefined when it was not recorded. */
  input: number | undefined;
  startMs: number;
  endMs: number;
  status: 'ok' | 'failed' | 'cancelled' | 'pending';
  /** Its arguments failed validation. */
  invalid: boolean;
  handoff: boolean;
  askedBy: AiCall | undefined;
  /** Its position in `askedBy.asked`, or -1. */
  request: number;
  /** The AI call that was sent its result, and the result's position in that call's `results`. */
  readBy: { call: AiCall; position: number } | undefined;
}

/** Each list is in the order the calls started. */
export interface Calls {
  ai: AiCall[];
  tools: ToolCall[];
  scopes: Scopes;
}

/** Where each span stands among agents and tools, by `SpanNode.index`. */
export interface Scopes {
  /** The nearest tool or subagent above it. */
  within: (SpanNode | undefined)[];
  /** The outermost agent at or above it. */
  topAgent: (SpanNode | undefined)[];
  /** The nearest span above it that is an agent or a tool, or that holds AI calls outside any tool or subagent. */
  loop: (SpanNode | undefined)[];
  /** The name of its agent, passing over subagents. */
  agent: string[];
  subagents: ReadonlySet<SpanNode>;
}

export interface UsageTotals {
  ai_calls: number;
  input_tokens: number;
  output_tokens: number;
  /** Null when there was no AI call, or when any call had no price. */
  cost_usd: number | null;
  unpriced_calls: number;
}

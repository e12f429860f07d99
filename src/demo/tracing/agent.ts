import type { Failure, SpanPlan } from './recorder.ts';

export interface Agent {
  name: string;
  sdk: Sdk;
  provider: string;
  model: string;
  instructions: string;
}

export interface ToolCall {
  name: string;
  input: Record<string, unknown>;
  output?: unknown;
  failure?: Failure;
  ms?: number;
  /** What the model says as it asks for the call. */
  narration?: string;
  /** Records the spans below the tool's own. */
  inside?: () => void;
}

/** A user's message and what the agent does about it, one tool call a step. */
export interface Turn {
  message: string;
  calls?: ToolCall[];
  /** With neither a reply nor a failure, the agent stopped at its step limit. */
  reply?: string;
  /** How the request for the reply failed. */
  failure?: Failure;
}

export type Message =
  | { role: 'user' | 'assistant'; text: string; call?: undefined }
  | { role: 'assistant' | 'tool'; text?: string; call: ToolCall; callId: string };

/** One request to a model, or all those of a run taken together. */
export interface Exchange {
  agent: Agent;
  input: readonly Message[];
  /** Absent when the request failed. */
  output?: Message;
  responseId?: string;
  inputTokens: number;
  outputTokens: number;
}

/** How one SDK writes an agent's work as spans. */
export interface Sdk {
  run(exchange: Exchange): SpanPlan;
  /** The span around a model call and its tool call, if the SDK has one. */
  step?(number: number): SpanPlan;
  model(exchange: Exchange): SpanPlan;
  tool(agent: Agent, call: ToolCall, callId: string): SpanPlan;
}

/** What the model is told that a call returned. */
export function toolResult({ failure, output }: ToolCall): unknown {
  return failure ? `${failure.type}: ${failure.message}` : output;
}

export function finishReason({ output }: Exchange): string | undefined {
  return output && (output.call ? 'tool-calls' : 'stop');
}

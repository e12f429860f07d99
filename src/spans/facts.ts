export type SpanRole =
  | 'agent'
  | 'model'
  /** A tool call: an agent's own, or one to the app's MCP server or command-line tool (see `kind`). */
  | 'tool'
  | 'embedding'
  | 'retrieval'
  | 'decision'
  | 'feedback'
  /** HTTP, database and framework spans that do no work of their own. */
  | 'plumbing'
  /** The app's own custom events and traced functions. */
  | 'app';

export const RUN_KINDS = [
  'ai_sdk',
  'tool_loop_agent',
  'claude_agent',
  'genai',
  'traced',
  'llm_wrapper',
  'mcp',
  'cli',
] as const;
export type RunKind = (typeof RUN_KINDS)[number];

/** Why a model or an agent stopped, in one spelling. */
export type Finish =
  | 'stop'
  | 'tools'
  | 'length'
  | 'content_filter'
  | 'refusal'
  | 'context_length'
  | 'max_turns'
  | 'max_budget'
  | 'cancelled'
  | 'error'
  /** It stopped before its end and does not say why: a dropped stream, or a pause for a human. */
  | 'unfinished';

/** What a dialect reads from one span alone. Stored as JSON with every span, so it stays small. */
export interface SpanFacts {
  role: SpanRole;
  session?: string;
  user?: string;
  chat?: string;
  document?: string;
  surface?: string;
  agent?: string;
  /** The kind of run that this span starts or, for `mcp` and `cli`, belongs to. */
  kind?: RunKind;

  /** The app states that this is a timer event. */
  background?: boolean;
  /** What the user's own agent says that it is trying to do. */
  intent?: string;
  /** The error cause that the app names. */
  cause?: string;
  /** The funnel stage. */
  stage?: string;
  feedback?: Feedback;
  decision?: Decision;
  retrieval?: Retrieval;

  /** The HTTP status; on an AI call, the provider's. */
  http?: number;
  /** A command-line call's exit code. */
  exit?: number;
  /** An MCP call's JSON-RPC error code. */
  rpcCode?: number;
  /** A failed status that is no failure: a handoff, or a tool call that never returned. */
  benign?: boolean;
  /** The span failed, whatever its status says: the start of what it reports, which may be `''`. */
  failure?: string;

  model?: string;
  provider?: string;
  tokens?: Tokens;
  /** The cost in US dollars, where the emitter states it. */
  cost?: number;
  finish?: Finish;
  /** A decision model's call: what it reads is never the user's message. */
  decides?: boolean;
  /** The last user-role message sent to a model or an agent. */
  message?: UserMessage;
  /** The call has messages and none is user-role. With neither this nor `message`, none were recorded. */
  systemOnly?: boolean;
  /** The start and end of the text that the model wrote. */
  reply?: string;
  /** The tool calls that the model asked for. */
  asked?: ToolRequest[];
  /** The tool results that this request is the first to send. */
  results?: ToolResult[];
  /** The span summarises the context, or its context has been summarised. */
  compacted?: boolean;

  tool?: ToolFacts;
  /** The span passes control to another agent. */
  handoff?: boolean;
}

/** Input includes both cache counts, and output includes reasoning. Trailing zeros are left out. */
export type Tokens = [input: number, output: number, cacheRead?: number, cacheWrite?: number];

export interface UserMessage {
  /** Its start and end; `''` when the text is withheld or is not text. */
  text: string;
  /** Its position among the request's user-role messages, from 1. Equal texts at two positions are two messages. */
  turn: number;
  /** The model has already written something after it in this request, so an earlier call usually carried it too. */
  resent?: boolean;
}

export interface ToolRequest {
  name: string;
  /** A hash of the call id. */
  id?: number;
  /** A hash of the input's JSON value; absent when the input was not recorded. */
  input?: number;
  /** The arguments stop in the middle of their JSON. */
  cut?: boolean;
}

/** With an id, it has a name and an input only where the emitter records no output, and so no `asked`. */
export interface ToolResult extends Partial<ToolRequest> {
  /** As in `SpanFacts`. */
  failure?: string;
}

export interface ToolFacts extends ToolRequest {
  /** The arguments failed validation. */
  invalid?: boolean;
  /** The call never returned. */
  pending?: boolean;
}

export interface Feedback {
  type: string;
  score?: number;
  /** The span that it rates, in any trace. */
  spanId?: string;
  comment?: string;
}

export interface Decision {
  taken: string;
  score?: number;
  threshold?: number;
}

export interface Retrieval {
  requested?: number;
  returned?: number;
  minScore?: number;
}

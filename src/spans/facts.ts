export type SpanRole =
  | 'agent'
  | 'model'
  | 'tool'
  | 'embedding'
  | 'retrieval'
  | 'decision'
  | 'feedback'
  /** HTTP, database and framework spans that do no work of their own. */
  | 'plumbing'
  /** The app's own custom events and traced functions. */
  | 'app';

/** What a dialect reads from one span alone. Stored as JSON with every span, so it stays small. */
export interface SpanFacts {
  role: SpanRole;
  session?: string;
  user?: string;
  chat?: string;
  document?: string;
  surface?: string;
  agent?: string;
  /** The app states that this is a timer event. */
  background?: boolean;
  feedback?: Feedback;
}

export interface Feedback {
  type: string;
  score?: number;
  /** The span that it rates, in any trace. */
  spanId?: string;
}

/** The analysis's results. Field names are the column names in ClickHouse; times are milliseconds since 1970. */

export type CauseCounts = Record<string, number>;

interface Origin {
  service: string;
  environment: string;
}

interface Usage {
  input_tokens: number;
  output_tokens: number;
  cost_usd: number | null;
}

export interface TaskRow extends Origin, Usage {
  task_id: string;
  user_id: string;
  chat_id: string;
  document_id: string;
  release: string;
  kind: 'conversation' | 'activity' | 'tool';
  name: string;
  intent: string;
  category: string;
  outcome: 'success' | 'struggled' | 'abandoned' | 'unknown';
  outcome_evidence: string;
  signals: string[];
  surfaces: string[];
  agents: string[];
  start_time: number;
  end_time: number;
  user_messages: number;
  span_count: number;
  error_count: number;
  error_causes: CauseCounts;
}

export interface RunRow extends Origin, Usage {
  run_id: string;
  task_id: string;
  trace_id: string;
  user_id: string;
  release: string;
  agent: string;
  kind: string;
  surface: string;
  start_time: number;
  duration_ms: number;
  ai_calls: number;
  tool_calls: number;
  failed_tool_calls: number;
  repeats: number;
  repairs: number;
  result: string;
  reason: string;
  /** Its steps as JSON, with no text, for findings and `why`. Not a column of `agent_runs`. */
  shape: string;
}

/** A stretch's failures of one group on one day, for one user and cause. */
export interface FailureRow extends Origin {
  /** Days since 1970. */
  day: number;
  fingerprint: string;
  method: string;
  error_type: string;
  message: string;
  cause: string;
  user_id: string;
  failures: number;
  first_seen: number;
  last_seen: number;
  sample_trace_id: string;
}

/** A stretch's calls of one operation on one day and surface, for one user and cause (`''` for the calls without one). */
export interface OperationRow extends Origin {
  day: number;
  operation: string;
  surface: string;
  cause: string;
  user_id: string;
  calls: number;
}

/** A stretch's calls to one model on one day, for one agent. */
export interface ModelUsageRow extends Origin, Usage {
  day: number;
  model: string;
  agent: string;
  calls: number;
}

/** One stretch of a session. The `sessions` view adds up a session's stretches. */
export interface StretchRow extends Origin, Usage {
  user_id: string;
  release: string;
  start_time: number;
  end_time: number;
  span_count: number;
  user_messages: number;
  ai_calls: number;
  tool_calls: number;
  failed_tool_calls: number;
  /** Calls with no known price: one of them makes the whole session's cost NULL. */
  unpriced_calls: number;
  error_count: number;
  error_causes: CauseCounts;
  tasks: TaskRow[];
  runs: RunRow[];
  failures: FailureRow[];
  operations: OperationRow[];
  models: ModelUsageRow[];
}

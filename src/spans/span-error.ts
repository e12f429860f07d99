/** What identifies a failure's group, from the most to the least specific. */
export type GroupingMethod = 'stack' | 'message' | 'cause';

export type Cause =
  | 'ai_rate_limit'
  | 'ai_quota'
  | 'ai_timeout'
  | 'ai_auth'
  | 'ai_context_length'
  | 'ai_content_filter'
  | 'ai_invalid_request'
  | 'ai_invalid_output'
  | 'ai_provider_error'
  | 'tool_error'
  | 'tool_invalid_input'
  | 'mcp_protocol_error'
  | 'cli_exit_nonzero'
  | 'cli_interrupted'
  | 'http_5xx'
  | 'http_4xx'
  | 'exception'
  | 'cancelled'
  | 'status_error';

/** A span's failure, refusal or cancellation, as far as that span alone shows it. */
export interface SpanError {
  cause: Cause;
  type: string;
  message: string;
  /** Equal for failures that look like one underlying error. It starts with the version of the method. */
  fingerprint: string;
  method: GroupingMethod;
}

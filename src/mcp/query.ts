import { markData } from '../analysis/trajectory/index.ts';
import type { Store } from '../clickhouse/store.ts';
import { runUserSql } from '../clickhouse/user-sql.ts';
import { pageOfText } from './pages.ts';

export const TABLES = `sessions: session_id, user_id, start_time, end_time, span_count, user_messages, task_count, run_count, ai_calls, tool_calls, failed_tool_calls, input_tokens, output_tokens, cost_usd, error_count, error_causes, service, environment, release
tasks: task_id, session_id, user_id, chat_id, document_id, kind, name, intent, category, cluster_id, outcome, outcome_evidence, signals, surfaces, agents, start_time, end_time, duration_ms, user_messages, span_count, error_count, error_causes, input_tokens, output_tokens, cost_usd, service, environment, release
agent_runs: run_id, task_id, session_id, trace_id, user_id, agent, kind, surface, start_time, duration_ms, ai_calls, tool_calls, failed_tool_calls, repeats, repairs, input_tokens, output_tokens, cost_usd, result, reason, service, environment, release
run_findings: run_id, step, kind, subject, observed, typical
error_groups: day, fingerprint, method, error_type, message, causes, failures, users, first_seen, last_seen, sample_trace_id, service, environment
operation_errors: day, operation, cause, surface, failures, users, total_calls, total_users, service, environment
model_usage: day, model, agent, calls, input_tokens, output_tokens, cost_usd, service, environment
intent_clusters: cluster_id, label, task_count
session_traces: session_id, trace_id
spans: trace_id, span_id, parent_span_id, name, service, start_time, duration_ms, attributes, error_cause, error_type, error_message, error_fingerprint`;

export const QUERY_DESCRIPTION = `Runs read-only ClickHouse SQL and returns tab-separated rows. Use it to count and compare, such as which agent most often has reason = 'max_turns'. No FINAL is needed. Times are UTC; an absent text is ''; cost_usd is NULL with no AI call or an unpriced one; signals, surfaces, agents and causes are arrays; attributes and error_causes are maps. In operation_errors, total_calls repeats for each cause. Tables:
${TABLES}
Ready answers for the last week: widespread_errors, new_errors, error_hotspots, error_trends. DESCRIBE lists any table's columns.`;

/** Reads no more of the result than a reply can hold. */
export async function query(store: Store, sql: string, limit: number): Promise<string> {
  let result = '';
  for await (const chunk of (await runUserSql(store, sql, 'TSVWithNames')).setEncoding('utf8')) {
    result += chunk;
    if (result.length > limit) break;
  }
  const { text, pages } = pageOfText(markData(`\n${result.slice(0, limit + 1)}`), 1, limit);
  return pages === 1 ? text : `${text}\n[The result was cut. Select fewer rows or columns, or use LIMIT and OFFSET.]`;
}

import { groupBy } from '../../collections/group-by.ts';
import { type AiCall, totalUsage } from '../calls/index.ts';
import type { Failure } from '../errors/failures.ts';
import { CAUSES, maskMessage, operationName } from '../errors/index.ts';
import type { FailureRow, ModelUsageRow, OperationRow } from '../rows.ts';
import type { SpanNode } from '../tree/index.ts';

const DAY_MS = 86_400_000;

const dayOf = (node: SpanNode) => Math.floor(node.startMs / DAY_MS);
const placeOf = (node: SpanNode) => `${dayOf(node)}\0${node.span.service}\0${node.span.environment}`;

/** A failure that a parent merely repeats counts once. A span with no user takes the stretch's. */
export function failureRows(failures: readonly Failure[], user: string): FailureRow[] {
  const rows = new Map<string, FailureRow>();
  for (const { node, error, repeated } of failures) {
    if (repeated || !CAUSES[error.cause].counts) continue;
    const key = `${placeOf(node)}\0${error.fingerprint}\0${error.cause}\0${node.user || user}`;
    const row = rows.get(key) ?? {
      day: dayOf(node),
      service: node.span.service,
      environment: node.span.environment,
      fingerprint: error.fingerprint,
      method: error.method,
      error_type: error.type,
      message: maskMessage(error.message),
      cause: error.cause,
      user_id: node.user || user,
      failures: 0,
      first_seen: node.startMs,
      last_seen: node.startMs,
      sample_trace_id: node.span.traceId,
    };
    rows.set(key, row);
    row.failures += 1;
    row.first_seen = Math.min(row.first_seen, node.startMs);
    row.last_seen = Math.max(row.last_seen, node.startMs);
  }
  return [...rows.values()];
}

export function operationRows(nodes: readonly SpanNode[], user: string): OperationRow[] {
  const rows = new Map<string, OperationRow>();
  const latestByName = new Map<string, OperationRow>();
  for (const node of nodes) {
    const { name, service, environment, error } = node.span;
    const day = dayOf(node);
    const cause = error && CAUSES[error.cause].counts ? error.cause : '';
    const user_id = node.user || user;
    let row = latestByName.get(name);
    // Spans of one name nearly always share the rest, and comparing is cheaper than building a key.
    const isSame =
      row?.day === day &&
      row.cause === cause &&
      row.surface === node.surface &&
      row.user_id === user_id &&
      row.service === service &&
      row.environment === environment;
    if (!row || !isSame) {
      const operation = operationName(name);
      const key = `${placeOf(node)}\0${operation}\0${node.surface}\0${cause}\0${user_id}`;
      row = rows.get(key) ?? { day, service, environment, operation, surface: node.surface, cause, user_id, calls: 0 };
      rows.set(key, row);
      latestByName.set(name, row);
    }
    row.calls += 1;
  }
  return [...rows.values()];
}

/** These add up to the sessions' totals: an embedding adds its cost, but no call and no tokens. */
export function modelRows(all: readonly AiCall[]): ModelUsageRow[] {
  const calls = all.filter((call) => call.kind !== 'agent' || call.cost !== 0 || call.inputTokens > 0);
  return [...groupBy(calls, (call) => `${placeOf(call.node)}\0${call.model}\0${call.agent}`).values()].map((alike) => {
    const { node, model, agent } = alike[0] as AiCall;
    const { ai_calls, input_tokens, output_tokens, unpriced_calls } = totalUsage(alike);
    const { service, environment } = node.span;
    const cost_usd = unpriced_calls > 0 ? null : alike.reduce((sum, call) => sum + (call.cost ?? 0), 0);
    return {
      day: dayOf(node),
      service,
      environment,
      model,
      agent,
      calls: ai_calls,
      input_tokens,
      output_tokens,
      cost_usd,
    };
  });
}

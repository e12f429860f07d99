import { groupBy } from '../../collections/group-by.ts';
import { type AiCall, totalUsage } from '../calls/index.ts';
import type { Failure } from '../errors/failures.ts';
import { CAUSES, maskMessage, operationName } from '../errors/index.ts';
import type { FailureRow, ModelUsageRow, OperationRow } from '../rows.ts';
import type { SpanNode } from '../tree/index.ts';

const DAY_MS = 86_400_000;

const dayOf = (node: SpanNode) => Math.floor(node.startMs / DAY_MS);
const placeOf = (node: SpanNode) => `${dayOf(node)}\0${node.span.service}\0${node.span.environment}`;
/** Spans in a row nearly always share their place, and comparing is cheaper than building a key. */
const samePlace = (a: SpanNode, b: SpanNode) =>
  dayOf(a) === dayOf(b) && a.span.service === b.span.service && a.span.environment === b.span.environment;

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

const countedCause = ({ span: { error } }: SpanNode) => (error && CAUSES[error.cause].counts ? error.cause : '');

export function operationRows(nodes: readonly SpanNode[], user: string): OperationRow[] {
  const rows: OperationRow[] = [];
  const groups = new Map<string, Map<string, OperationRow>>();
  let byOperation = new Map<string, OperationRow>();
  let last: SpanNode | undefined;
  for (const node of nodes) {
    const { name, service, environment } = node.span;
    const { surface } = node;
    const cause = countedCause(node);
    const user_id = node.user || user;
    if (
      !last ||
      !samePlace(last, node) ||
      last.surface !== surface ||
      last.user !== node.user ||
      countedCause(last) !== cause
    ) {
      const key = `${placeOf(node)}\0${surface}\0${cause}\0${user_id}`;
      byOperation = groups.get(key) ?? new Map();
      groups.set(key, byOperation);
      last = node;
    }
    const operation = operationName(name);
    let row = byOperation.get(operation);
    if (!row) {
      row = { day: dayOf(node), service, environment, operation, surface, cause, user_id, calls: 0 };
      byOperation.set(operation, row);
      rows.push(row);
    }
    row.calls += 1;
  }
  return rows;
}

const usedAlike = (a: AiCall, b: AiCall) => a.model === b.model && a.agent === b.agent && samePlace(a.node, b.node);

/** These add up to the sessions' totals: an embedding adds its cost, but no call and no tokens. */
export function modelRows(all: readonly AiCall[]): ModelUsageRow[] {
  const calls = all.filter((call) => call.kind !== 'agent' || call.cost !== 0 || call.inputTokens > 0);
  let last: { call: AiCall; key: string } | undefined;
  const keyOf = (call: AiCall) => {
    if (!last || !usedAlike(last.call, call))
      last = { call, key: `${placeOf(call.node)}\0${call.model}\0${call.agent}` };
    return last.key;
  };
  return [...groupBy(calls, keyOf).values()].map((alike) => {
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

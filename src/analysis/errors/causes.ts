import type { Cause } from '../../spans/span-error.ts';
import type { CauseCounts } from '../rows.ts';

interface CauseRules {
  /** Whether it counts toward error rates. */
  counts: boolean;
  /** The outcome of a task whose last step has this cause. */
  asLastStep: 'struggled' | 'abandoned';
}

export const CAUSES: Readonly<Record<Cause, CauseRules>> = {
  ai_rate_limit: { counts: true, asLastStep: 'struggled' },
  ai_quota: { counts: true, asLastStep: 'struggled' },
  ai_timeout: { counts: true, asLastStep: 'struggled' },
  ai_auth: { counts: true, asLastStep: 'struggled' },
  ai_context_length: { counts: true, asLastStep: 'struggled' },
  ai_content_filter: { counts: true, asLastStep: 'struggled' },
  ai_invalid_request: { counts: true, asLastStep: 'struggled' },
  ai_invalid_output: { counts: true, asLastStep: 'struggled' },
  ai_provider_error: { counts: true, asLastStep: 'struggled' },
  tool_error: { counts: true, asLastStep: 'struggled' },
  tool_invalid_input: { counts: true, asLastStep: 'struggled' },
  mcp_protocol_error: { counts: true, asLastStep: 'struggled' },
  cli_exit_nonzero: { counts: true, asLastStep: 'struggled' },
  cli_interrupted: { counts: true, asLastStep: 'abandoned' },
  http_5xx: { counts: true, asLastStep: 'struggled' },
  http_4xx: { counts: false, asLastStep: 'struggled' },
  exception: { counts: true, asLastStep: 'struggled' },
  cancelled: { counts: false, asLastStep: 'abandoned' },
  status_error: { counts: true, asLastStep: 'struggled' },
};

export const isCause = (name: string): name is Cause => Object.hasOwn(CAUSES, name);

export function httpCause(status: number | undefined): Cause | undefined {
  if (status === undefined || status < 400 || status > 599) return undefined;
  return status >= 500 ? 'http_5xx' : 'http_4xx';
}

/** Totals of the causes that count toward error rates. */
export function countErrors(causes: Iterable<Cause | undefined>): { error_count: number; error_causes: CauseCounts } {
  const totals = { error_count: 0, error_causes: {} as CauseCounts };
  for (const cause of causes) {
    if (!cause || !CAUSES[cause].counts) continue;
    totals.error_count += 1;
    totals.error_causes[cause] = (totals.error_causes[cause] ?? 0) + 1;
  }
  return totals;
}

import ms, { type StringValue } from 'ms';
import { z } from 'zod';
import { CAUSES } from '../analysis/errors/causes.ts';
import { RESULTS } from '../analysis/runs/ending.ts';
import { RUN_KINDS } from '../spans/facts.ts';

export const OUTCOMES = ['success', 'struggled', 'abandoned', 'unknown'];

const TIME = 'expected a day (2026-03-01), an ISO time (2026-03-01T12:00:00Z) or a time ago (90m, 24h, 7d)';
const AGO = /^\d{1,6}[mhdw]$/;
const ISO = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?$/;

/** Milliseconds since 1970, or NaN. A time with no zone is UTC. */
export function parseTime(text: string): number {
  if (AGO.test(text)) return Date.now() - ms(text as StringValue);
  const [, day = '', clock, , , zone] = ISO.exec(text) ?? [];
  // `Date.parse` would read 30 February as a day in March.
  if (!new Date(day).toJSON()?.startsWith(day)) return Number.NaN;
  return Date.parse(clock && !zone ? `${text}Z` : text);
}

const text = (meaning: string) => z.string().max(4096).optional().describe(meaning);
const oneOf = (values: Iterable<string>, meaning: string) =>
  z
    .enum([...new Set(values)])
    .optional()
    .describe(meaning);
const number = (meaning: string) => z.coerce.number().min(0).optional().describe(meaning);
const yesNo = (meaning: string) => z.union([z.boolean(), z.stringbool()]).optional().describe(meaning);
const time = (meaning: string) => text(meaning).refine((given) => given === undefined || parseTime(given) >= 0, TIME);

const period = {
  from: time('From this time on: a day, an ISO time, or a time ago such as 24h or 7d'),
  to: time('Before this time, written in the same ways'),
};
const origin = { ...period, service: text('Of this service'), environment: text('In this environment') };
const release = text('Of this release');
const sessionId = text('In this session');
const owned = { ...origin, release, user_id: text('Of this user') };
const cause = oneOf(Object.keys(CAUSES), 'With an error of this cause');
const minErrors = number('With at least this many errors');
const minCost = number('Costing at least this many US dollars');
const duration = {
  min_duration_ms: number('Lasting at least this many milliseconds'),
  max_duration_ms: number('Lasting at most this many milliseconds'),
};
const taskKind = oneOf(['conversation', 'activity', 'tool'], 'Of this kind of task');

/** Every value may be given as text, as in a URL or on the command line. An unknown key is an error. */
export const FILTERS = {
  sessions: z.strictObject({ ...owned, cause, min_errors: minErrors, min_cost_usd: minCost }),
  tasks: z.strictObject({
    ...owned,
    ...duration,
    session_id: sessionId,
    kind: taskKind,
    category: text('In this category'),
    outcome: oneOf(OUTCOMES, 'With this outcome'),
    surface: text('On this surface'),
    agent: text('Of this agent'),
    signal: text('With this signal, such as frustration'),
    cluster_id: text('In this intent cluster'),
    search: text('Whose intent or name contains this text'),
    cause,
    min_errors: minErrors,
    min_cost_usd: minCost,
  }),
  runs: z.strictObject({
    ...owned,
    ...duration,
    session_id: sessionId,
    task_id: text('In this task'),
    run_id: text('With this id'),
    agent: text('Of this agent'),
    kind: oneOf(RUN_KINDS, 'Of this kind of run'),
    surface: text('On this surface'),
    result: oneOf(Object.values(RESULTS), 'With this result'),
    reason: oneOf(Object.keys(RESULTS), 'Ended for this reason; max_turns is the step limit'),
    finding: text('With a finding of this kind, such as too_slow, or of any kind for "any"'),
    min_failed_tool_calls: number('With at least this many failed tool calls'),
    min_repeats: number('With at least this many repeats'),
    min_repairs: number('With at least this many repairs'),
    min_cost_usd: minCost,
  }),
  spans: z.strictObject({
    ...origin,
    ...duration,
    release,
    session_id: sessionId,
    trace_id: text('In this trace'),
    name: text('With this name'),
    search: text('Whose name contains this text'),
    cause,
    has_error: yesNo('With, or without, an error of any cause'),
    fingerprint: text('In this error group'),
  }),
  error_groups: z.strictObject({
    ...origin,
    cause,
    search: text('Whose type or message contains this text'),
    include_rare: yesNo('Also the groups that too few users hit to be in the table error_groups'),
  }),
  clusters: z.strictObject({ ...origin, kind: taskKind, search: text('Whose label contains this text') }),
};

export type Entity = keyof typeof FILTERS;
export type Filters<Of extends Entity> = z.output<(typeof FILTERS)[Of]>;
export type Period = Pick<Filters<'runs'>, 'from' | 'to'>;

/** The columns that each list can be sorted by. The first is the default. */
export const SORTS = {
  sessions: ['start_time', 'end_time', 'span_count', 'task_count', 'run_count', 'error_count', 'cost_usd'],
  tasks: ['start_time', 'duration_ms', 'user_messages', 'error_count', 'cost_usd'],
  runs: ['start_time', 'duration_ms', 'ai_calls', 'tool_calls', 'failed_tool_calls', 'repeats', 'repairs', 'cost_usd'],
  spans: ['start_time', 'duration_ms'],
  error_groups: ['users', 'failures', 'first_seen', 'last_seen'],
  clusters: ['task_count', 'struggled', 'abandoned', 'success_rate', 'cost_usd', 'last_seen'],
} as const;

export const paging = {
  order: z.enum(['desc', 'asc']).default('desc'),
  limit: z.coerce.number().int().min(1).max(500).default(50),
  offset: z.coerce.number().int().min(0).max(100_000).default(0),
};

/** A request that its sender can correct. The message says what is accepted. */
export class BadRequest extends Error {}

export function parseRequest<Schema extends z.ZodObject>(schema: Schema, given: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(given);
  if (!error) return data;
  const problems = error.issues.map(({ code, path, message }) =>
    code === 'unrecognized_keys'
      ? `${message}; accepted: ${Object.keys(schema.shape).join(', ')}`
      : `${path.join('.')}: ${message}`,
  );
  throw new BadRequest(problems.join('. '));
}

export interface Paging {
  sort: string;
  order: 'asc' | 'desc';
  limit: number;
  offset: number;
}

export type ListQuery<Of extends Entity> = Filters<Of> & Paging;

/** Checks filters and paging, as they come in a URL's query, and fills in the defaults. Throws `BadRequest`. */
export function parseListQuery<Of extends Entity>(entity: Of, given: unknown): ListQuery<Of> {
  const sorts: readonly [string, ...string[]] = SORTS[entity];
  const schema = z.strictObject({ ...FILTERS[entity].shape, sort: z.enum(sorts).default(sorts[0]), ...paging });
  return parseRequest(schema, given) as unknown as ListQuery<Of>;
}

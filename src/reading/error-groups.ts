import { bucketOf, DAY_MS } from '../sessions/claim.ts';
import { boundsOf, type Condition, contains, ORIGIN, type Page, where } from './conditions.ts';
import { type Filters, type Period, parseListQuery } from './filters.ts';
import { listGrouped } from './grouped-list.ts';
import type { Source } from './source.ts';
import { getSpan, getTrace, type SpanDetail } from './spans.ts';

/** One group over a period of whole days, across services and environments. A user counts once. */
export interface ErrorGroupSummary {
  fingerprint: string;
  method: string;
  error_type: string;
  message: string;
  causes: string[];
  services: string[];
  failures: number;
  users: number;
  first_seen: number;
  last_seen: number;
  sample_trace_id: string;
  /** The days on which it failed, in order, as `YYYY-MM-DD`. */
  trend: { day: string; failures: number }[];
}

export interface ErrorExample {
  session_id: string;
  trace_id: string;
  user_id: string;
  cause: string;
  failures: number;
  time: number;
}

export interface ErrorGroupDetail {
  group: ErrorGroupSummary;
  /** The latest sessions that it hit. */
  examples: ErrorExample[];
  /** A span of the group; null when its spans have expired, or it shows only in a model's messages. */
  sample: SpanDetail | null;
  /** That span's stack trace, or `''`. */
  stack: string;
}

const EXAMPLES = 20;

const CLAUSES = {
  service: `g.${ORIGIN.service}`,
  environment: `g.${ORIGIN.environment}`,
  cause: 'has(g.causes, ?)',
  search: contains("concat(g.error_type, ' ', g.message)"),
};

function onDays(period: Period): string {
  const { fromMs, toMs } = boundsOf(period);
  return `day >= toDate(${Math.floor(fromMs / DAY_MS)}) AND day < toDate(${Math.ceil(toMs / DAY_MS)})`;
}

const groups = ({ sql }: Condition) => `
  SELECT
    g.fingerprint AS fingerprint, any(g.method) AS method,
    argMax(g.error_type, g.last_seen) AS error_type, argMax(g.message, g.last_seen) AS message,
    arraySort(groupUniqArrayArray(g.causes)) AS causes, arraySort(groupUniqArray(g.service)) AS services,
    sum(g.failures) AS failures, uniqExactArray(g.users) AS users,
    min(g.first_seen) AS first_seen, max(g.last_seen) AS last_seen, argMax(g.sample_trace_id, g.last_seen) AS sample_trace_id,
    CAST(sumMap(map(toString(day), g.failures)), 'Array(Tuple(day String, failures UInt64))') AS trend
  FROM daily_totals FINAL ARRAY JOIN groups AS g WHERE ${sql} GROUP BY fingerprint`;

export async function listErrorGroups({ db }: Source, given: unknown = {}): Promise<Page<ErrorGroupSummary>> {
  const query = parseListQuery('error_groups', given);
  const listed = query.include_rare
    ? '1'
    : `g.fingerprint IN (SELECT fingerprint FROM error_groups WHERE ${onDays(query)})`;
  const condition = where<Filters<'error_groups'>>(query, CLAUSES, onDays(query), listed);
  return listGrouped(db, groups(condition), condition.parameters, query, 'fingerprint');
}

export async function getErrorGroup(
  source: Source,
  fingerprint: string,
  period: Period = {},
): Promise<ErrorGroupDetail | undefined> {
  const condition = where({ fingerprint }, { fingerprint: 'g.fingerprint = ?' }, onDays(period));
  const [group] = await source.db.rows<ErrorGroupSummary>(groups(condition), condition.parameters);
  if (!group) return undefined;
  const [examples, trace] = await Promise.all([examplesOf(source, group), getTrace(source, group.sample_trace_id)]);
  // The innermost span is the one that threw.
  const failed = trace?.spans.findLast((span) => span.error_fingerprint === fingerprint);
  const sample = (failed && (await getSpan(source, failed.trace_id, failed.span_id))) ?? null;
  const recorded = sample ? [...sample.events.map((event) => event.attributes), sample.attributes] : [];
  const stack = recorded.map((attributes) => attributes['exception.stacktrace']).findLast(Boolean) ?? '';
  return { group, examples, sample, stack };
}

/** Looks only at the last days that hold enough of them. */
function examplesOf(
  { db, settings }: Source,
  { fingerprint, trend, last_seen }: ErrorGroupSummary,
): Promise<ErrorExample[]> {
  let [since, failures] = ['', 0];
  for (const day of trend.toReversed()) if (failures < EXAMPLES) [since, failures] = [day.day, failures + day.failures];
  return db.rows(
    `SELECT session_id, f.sample_trace_id AS trace_id, f.user_id AS user_id, f.cause AS cause, f.failures AS failures, f.first_seen AS time
    FROM stretches FINAL ARRAY JOIN failures AS f
    WHERE bucket BETWEEN {first:UInt32} AND {last:UInt32} AND f.fingerprint = {fingerprint:String} AND expires > now()
    ORDER BY time DESC LIMIT ${EXAMPLES}`,
    {
      fingerprint,
      first: bucketOf(Date.parse(since) - settings.stretches.maxDuration),
      last: bucketOf(last_seen),
    },
  );
}

import { claimOf, Rank } from '../sessions/claim.ts';
import type { Slot } from '../sessions/stored-spans.ts';
import type { Span } from '../spans/span.ts';
import { amongSlots } from './nested-rows.ts';
import type { Source } from './source.ts';

export interface ArrivedSpan {
  trace_id: string;
  span_id: string;
  name: string;
  service: string;
  error_cause: string;
  arrived: number;
}

export interface OpenSession {
  session_id: string;
  /** One of its latest traces. */
  trace_id: string;
  spans: number;
  last_arrival: number;
  /** If nothing more arrives for it. */
  closes: number;
}

export interface Arrivals {
  lastMinute: number;
  lastHour: number;
  latest: ArrivedSpan[];
  openCount: number;
  /** False when too many are open to check each, so that a session may be counted under several of its ids. */
  isExact: boolean;
  /** Those heard from last. */
  open: OpenSession[];
}

const LATEST_SPANS = 10;
const CHECKED_CLAIMS = 200;

/** A row with `since` was carried over by a sweep, and is no new arrival. */
const arrivedWithin = (seconds: number) => `since = 0 AND written > (toUnixTimestamp(now()) - ${seconds}) * 1000`;

/** The spans that no task or run shows yet, since their sessions are open. */
export async function countWaitingSpans({ db }: Source): Promise<number> {
  const [row] = await db.rows<{ spans: number }>('SELECT sum(spans) AS spans FROM open_arrivals');
  return row?.spans ?? 0;
}

export async function hasClosedSession({ db }: Source): Promise<boolean> {
  return (await db.rows('SELECT 1 FROM stretches WHERE span_count > 0 AND expires > now() LIMIT 1')).length > 0;
}

export async function readArrivals(source: Source): Promise<Arrivals> {
  const [[counts], latest, open] = await Promise.all([
    source.db.rows<{ minute: number; hour: number }>(
      `SELECT sumIf(spans, ${arrivedWithin(60)}) AS minute, sum(spans) AS hour FROM arrivals WHERE ${arrivedWithin(3600)}`,
    ),
    latestSpans(source),
    openSessions(source),
  ]);
  return { lastMinute: counts?.minute ?? 0, lastHour: counts?.hour ?? 0, latest, ...open };
}

async function latestSpans({ db }: Source): Promise<ArrivedSpan[]> {
  const slots = await db.rows<Slot>(
    `SELECT bucket, claim FROM arrivals WHERE ${arrivedWithin(3600)} ORDER BY written DESC, bucket DESC LIMIT ${LATEST_SPANS}`,
  );
  return db.rows(
    `SELECT trace_id, lower(hex(s.span_id)) AS span_id, name, service, error_cause, at AS arrived
    FROM span_rows AS s WHERE ${amongSlots(slots)} AND NOT superseded
    ORDER BY at DESC, start_time DESC LIMIT 1 BY trace_id, span_id LIMIT ${LATEST_SPANS}`,
  );
}

type OpenClaim = Slot & { spans: number; last_arrival: number; total: number };

async function openSessions(source: Source): Promise<Pick<Arrivals, 'open' | 'openCount' | 'isExact'>> {
  const claims = await source.db.rows<OpenClaim>(
    `SELECT claim, argMax(a.bucket, at) AS bucket, sum(a.spans) AS spans, max(at) AS last_arrival, count() OVER () AS total
    FROM open_arrivals AS a GROUP BY claim ORDER BY last_arrival DESC, claim LIMIT ${CHECKED_CLAIMS}`,
  );
  const names = await namesOf(source, claims);
  const sessions = new Map<number, OpenSession>();
  for (const { claim, spans, last_arrival } of claims) {
    const { owner = claim, trace_id = '' } = names.get(claim) ?? {};
    const { session_id = '' } = names.get(owner) ?? names.get(claim) ?? {};
    const closes = last_arrival + source.settings.session.idle;
    const session = sessions.get(owner) ?? { session_id, trace_id, spans: 0, last_arrival, closes };
    session.spans += spans;
    sessions.set(owner, session);
  }
  const unchecked = (claims[0]?.total ?? 0) - claims.length;
  return { open: [...sessions.values()], openCount: sessions.size + unchecked, isExact: unchecked === 0 };
}

/** Each claim's id, and its `owner`: the claim that another span of its trace makes, if that one ranks higher. */
async function namesOf({ db }: Source, claims: readonly Slot[]) {
  const samples = await db.rows<{ claim: number; trace_id: string; digest: string }>(
    `SELECT claim, trace_id, digest FROM span_rows WHERE ${amongSlots(claims)} AND NOT superseded LIMIT 1 BY claim`,
  );
  const best = await db.rows<{ trace_id: string; owner: number }>(
    `SELECT lower(hex(trace)) AS trace_id, argMax(claim, rank) AS owner FROM trace_claims
    WHERE trace IN (SELECT toFixedString(unhex(arrayJoin({traceIds:Array(String)})), 16)) GROUP BY trace`,
    { traceIds: samples.map((sample) => sample.trace_id) },
  );
  const owners = new Map(best.map(({ trace_id, owner }) => [trace_id, owner]));
  return new Map(
    samples.map(({ claim, trace_id, digest }) => {
      const { sessionId, rank } = claimOf({ facts: JSON.parse(digest)[0], traceId: trace_id } as Span);
      const owner = rank === Rank.session ? claim : (owners.get(trace_id) ?? claim);
      return [claim, { session_id: sessionId, trace_id, owner }];
    }),
  );
}

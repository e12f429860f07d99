import { BUCKET_MS, DAY_MS } from './claim.ts';
import { type Closer, closeSessions } from './close.ts';
import { carry, type DueArrival, dueArrivals, firstStep, type Place, type Window } from './due.ts';
import { type LastArrivals, lastArrivals } from './idleness.ts';
import { Lane } from './lanes.ts';
import { byOwner, type Covers } from './owners.ts';
import { saveProgress, sweptUntil } from './progress.ts';
import { sweepIntervalOf } from './settings.ts';
import type { Change } from './subject.ts';
import { precedesSweep } from './trace-claims.ts';

/** About this many spans are in memory at once, unless one session has more. */
const BATCH_SPANS = 15_000;

/** A sweep that has fallen behind catches up in steps, so a fault costs it one only. They double, as long ones are cheaper. */
const FIRST_STEP_INTERVALS = 4;

type Owned = Map<number, DueArrival[]>;

/** Everything that arrived in this lane up to `until` is stored, and has waited the idle time. */
export interface Horizon {
  lane: number;
  until: number;
}

/** Closes the sessions that have fallen idle in these lanes since their last sweep, and returns how many. */
export async function sweep(closer: Closer, horizons: readonly Horizon[]): Promise<number> {
  const { db, settings } = closer;
  const swept = await sweptUntil(db);
  const covers: Covers = (named, { written }) =>
    named.lane !== Lane.imported && precedesSweep(written, named.at, settings.session.idle);
  let closed = 0;
  for (let stepMs = FIRST_STEP_INTERVALS * sweepIntervalOf(settings.session); ; stepMs *= 2) {
    const waiting = horizons
      .map((horizon) => ({ ...horizon, after: swept.get(horizon.lane) ?? 0 }))
      .filter(({ after, until }) => until > after);
    const windows = await firstStep(db, waiting, stepMs);
    let isAnyDue = false;
    for await (const arrivals of dueArrivals(db, windows)) {
      isAnyDue = true;
      closed += await settle(closer, arrivals, covers, (owned) => putOffOpen(closer, owned, windows));
    }
    if (!isAnyDue) return closed;
    await saveProgress(db, 'swept_until', windows);
    if (windows === waiting) return closed;
    for (const { lane, until } of windows) swept.set(lane, until);
  }
}

/** Closes the sessions of these arrivals now, idle or not, and returns how many. */
export async function closeNow(
  closer: Closer,
  windows: readonly Window[],
  onProgress?: (spans: number) => void,
): Promise<number> {
  const covers: Covers = (named) =>
    windows.some(({ lane, after, until }) => named.lane === lane && named.at > after && named.at <= until);
  let closed = 0;
  for await (const arrivals of dueArrivals(closer.db, windows)) {
    closed += await settle(closer, arrivals, covers, async () => {}, onProgress);
  }
  return closed;
}

/** Closes what was imported after this time, and what an interrupted import left before it. */
export async function closeImported(
  closer: Closer,
  since: number,
  onProgress?: (spans: number) => void,
): Promise<number> {
  const after = Math.min(since, (await sweptUntil(closer.db)).get(Lane.imported) ?? 0);
  const windows = [{ lane: Lane.imported, after, until: Date.now() }];
  const closed = await closeNow(closer, windows, onProgress);
  await saveProgress(closer.db, 'swept_until', windows);
  return closed;
}

async function settle(
  closer: Closer,
  arrivals: readonly DueArrival[],
  covers: Covers,
  putOff: (owned: Owned) => Promise<void>,
  onProgress?: (spans: number) => void,
): Promise<number> {
  let sessions = 0;
  async function close(due: readonly DueArrival[], isCovered: Covers): Promise<Place[]> {
    const owned = await byOwner(closer.db, due, isCovered);
    await putOff(owned);
    const rated: Place[][] = [];
    for (const { changes, spans } of batches(owned)) {
      const closed = await closeSessions(closer, changes);
      sessions += closed.sessions;
      rated.push(closed.rated);
      onProgress?.(spans);
    }
    return rated.flat();
  }

  const rated = await close(arrivals, covers);
  const [first] = arrivals;
  // Feedback changes the session that it rates as a late span would. That session's own feedback is already passed on.
  if (first && rated.length > 0) {
    await close(
      rated.map((place) => ({ ...first, ...place, spans: 1, written: Date.now(), hasWork: true })),
      () => false,
    );
  }
  return sessions;
}

/** Takes out the sessions that are still open, and leaves their arrivals for a later sweep. */
async function putOffOpen({ db, settings }: Closer, owned: Owned, windows: readonly Window[]): Promise<void> {
  if (owned.size === 0) return;
  const windowOf = new Map(windows.map((window) => [window.lane, window]));
  const last = await lastArrivals(db, owned.keys(), Math.min(...windows.map((window) => window.until)), settings);
  const carried: (DueArrival & { at: number })[] = [];
  for (const [claim, latest] of last) {
    const arrivals = owned.get(claim) as DueArrival[];
    const windowsOfArrivals = arrivals.map((arrival) => windowOf.get(arrival.lane) as Window);
    const window = windowsOfArrivals.reduce((latestSoFar, next) =>
      next.until > latestSoFar.until ? next : latestSoFar,
    );
    const at = nextLook(arrivals, latest, window, settings);
    if (at === undefined) continue;
    owned.delete(claim);
    for (const arrival of arrivals) carried.push({ ...arrival, at });
  }
  await carry(db, carried);
}

/** When to look at a session again, or undefined when it closes now. */
function nextLook(
  arrivals: readonly DueArrival[],
  last: LastArrivals,
  { after, until }: Window,
  settings: Closer['settings'],
) {
  const { idle } = settings.session;
  // A long session's carried arrivals all meet at these times, and are added up there.
  const nextRound = (Math.floor(until / idle) + 1) * idle;
  if (last.work > until) {
    const isTooLong = arrivals.some(({ since }) => until - since >= settings.stretches.maxDuration);
    const isTooLarge = spanCount(arrivals) >= settings.stretches.maxSpans;
    return isTooLong || isTooLarge ? undefined : Math.min(last.work, nextRound);
  }
  const isOnlyTicking = last.any > until && last.work <= after && !arrivals.some((arrival) => arrival.hasWork);
  return isOnlyTicking ? Math.min(last.any, nextRound) : undefined;
}

/** In the order of the table, so that each batch reads its own part of it. */
function* batches(owned: Owned): Generator<{ changes: Change[]; spans: number }> {
  const dayOf = (arrivals: DueArrival[]) => Math.floor(((arrivals[0]?.bucket ?? 0) * BUCKET_MS) / DAY_MS);
  let batch = { changes: [] as Change[], spans: 0 };
  for (const [claim, arrivals] of [...owned].sort((a, b) => dayOf(a[1]) - dayOf(b[1]) || a[0] - b[0])) {
    for (const { bucket, traceId } of arrivals) batch.changes.push({ claim, bucket, traceId });
    batch.spans += spanCount(arrivals);
    if (batch.spans < BATCH_SPANS) continue;
    yield batch;
    batch = { changes: [], spans: 0 };
  }
  if (batch.changes.length > 0) yield batch;
}

const spanCount = (arrivals: readonly DueArrival[]) => arrivals.reduce((count, arrival) => count + arrival.spans, 0);

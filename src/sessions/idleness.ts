import type { TimerSettings } from '../analysis/tasks/settings.ts';
import { findTicks } from '../analysis/tasks/timers.ts';
import { type Database, valueTable } from '../clickhouse/database.ts';
import { groupBy } from '../collections/group-by.ts';
import { Activity, Lane } from './lanes.ts';

/** A session with more events than this to judge is in use, whatever they are. */
const MAX_EVENTS = 5000;

/** When things last arrived for a session. */
export interface LastArrivals {
  any: number;
  /** Anything but a timer event. */
  work: number;
}

type Event = [at: number, name: number, startMs: number];

/** For those of these claims that have arrivals later than `after`. */
export async function lastArrivals(
  db: Database,
  claims: Iterable<number>,
  after: number,
  settings: { session: { idle: number }; timers: TimerSettings },
): Promise<Map<number, LastArrivals>> {
  const arrivalsOf = (wanted: Iterable<number>, from: number) => `arrivals
    WHERE at > ${Math.max(from, 0)} AND lane != ${Lane.imported} AND activity != ${Activity.carried}
      AND claim IN (${valueTable('claim UInt64', wanted)})`;
  const rows = await db.rows<LastArrivals & { claim: number }>(`
    SELECT claim, max(at) AS any, maxIf(at, activity = ${Activity.work}) AS work FROM ${arrivalsOf(claims, after)} GROUP BY claim`);
  const last = new Map(rows.map((row) => [row.claim, row]));

  const unsure = rows.filter((row) => row.work === 0).map((row) => row.claim);
  if (unsure.length === 0) return last;
  // The slowest timer that can keep a session open ticks once in the idle time.
  const lookBack = settings.session.idle * settings.timers.minEvents;
  const histories = await db.rows<{ claim: number; history: Event[] }>(`
    SELECT claim, groupArrayArray(${MAX_EVENTS})(arrayMap(event -> [toInt64(at), event.name, event.start_ms], events)) AS history
    FROM ${arrivalsOf(unsure, after - lookBack)} GROUP BY claim`);
  for (const { claim, history } of histories) {
    const row = last.get(claim) as LastArrivals;
    row.work = history.length === MAX_EVENTS ? row.any : lastUntimed(history, settings.timers);
  }
  return last;
}

function lastUntimed(events: readonly Event[], timers: TimerSettings): number {
  let last = 0;
  for (const named of groupBy(events, ([, name]) => name).values()) {
    // A retried event is one event.
    const arrivals = new Map(named.toSorted((a, b) => a[2] - b[2]).map(([at, , startMs]) => [startMs, at]));
    const ticks = findTicks([...arrivals.keys()], timers);
    last = [...arrivals.values()].reduce((latest, at, index) => (ticks[index] ? latest : Math.max(latest, at)), last);
  }
  return last;
}

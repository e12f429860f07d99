import type { Database } from '../clickhouse/database.ts';
import { addTo } from '../collections/group-by.ts';
import { Rank } from './claim.ts';
import type { DueArrival } from './due.ts';
import { type TraceClaim, TraceSearch, topRank } from './trace-claims.ts';

/** Whether closing the session for the arrival `named` is sure to see the spans of `arrival` too. */
export type Covers = (named: TraceClaim, arrival: DueArrival) => boolean;

/**
 * The arrivals by the claim of the session that they belong to, which the rest of their trace may name.
 * Those that another arrival covers are left out, so a session spread over many lanes is closed by one of them.
 */
export async function byOwner(
  db: Database,
  arrivals: readonly DueArrival[],
  covers: Covers,
): Promise<Map<number, DueArrival[]>> {
  const search = new TraceSearch();
  for (const { rank, traceId, bucket, since } of arrivals) if (rank < Rank.session) search.add(traceId, bucket, since);
  const claims = await search.run(db);

  const owned = new Map<number, DueArrival[]>();
  for (const arrival of arrivals) {
    const ofTrace = claims.get(arrival.traceId) ?? [];
    const rank = topRank(ofTrace);
    if (rank <= arrival.rank) {
      addTo(owned, arrival.claim, arrival);
      continue;
    }
    const naming = ofTrace.filter((claim) => claim.rank === rank);
    const owners = new Set(naming.map((named) => named.claim));
    for (const named of naming) if (covers(named, arrival)) owners.delete(named.claim);
    for (const owner of owners) addTo(owned, owner, arrival);
  }
  return owned;
}

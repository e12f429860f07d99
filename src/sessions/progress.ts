import type { Database } from '../clickhouse/database.ts';

/** For each lane, the time up to which its arrivals have been swept: all that a new owner needs to take it over. */
export async function sweptUntil(db: Database): Promise<Map<number, number>> {
  const rows = await db.rows<{ lane: number; until: number }>(
    'SELECT lane, max(swept_until) AS until FROM lane_progress GROUP BY lane',
  );
  return new Map(rows.map(({ lane, until }) => [lane, until]));
}

export function saveProgress(
  db: Database,
  column: 'swept_until' | 'flushed_until',
  lanes: readonly { lane: number; until: number }[],
) {
  return db.insert(
    'lane_progress',
    lanes.map(({ lane, until }) => ({ lane, [column]: until })),
  );
}

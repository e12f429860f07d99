import type { Database } from '../clickhouse/database.ts';
import type { Settings } from '../config/settings.ts';
import { VISIBLE_WITHIN_MS } from '../sessions/stretch-rows.ts';
import { intentClusters } from './clusters.ts';
import { dailyTables } from './daily.ts';
import type { DerivedTable } from './derived-table.ts';
import { runFindings } from './findings.ts';

const TABLES: readonly DerivedTable[] = [dailyTables, runFindings, intentClusters];

/** Brings each derived table up to date with the sessions closed since its last refresh. */
export async function refreshDerived(db: Database, settings: Settings): Promise<void> {
  const progress = await db.rows<{ name: string; until: number }>(
    'SELECT name, max(refreshed_until) AS until FROM refresh_progress GROUP BY name',
  );
  const failures: unknown[] = [];
  for (const table of TABLES) {
    const since = progress.find((row) => row.name === table.name)?.until ?? 0;
    const changed = await db.rows('SELECT 1 FROM stretches WHERE written > {since:UInt64} LIMIT 1', { since });
    if (changed.length === 0) continue;
    const version = await db.now();
    try {
      await table.refresh(db, { since, version }, settings);
      await db.insert('refresh_progress', [{ name: table.name, refreshed_until: version - VISIBLE_WITHIN_MS * 1000 }]);
    } catch (error) {
      // One table's fault does not hold up the others.
      failures.push(error);
    }
  }
  if (failures.length > 0) throw failures[0];
}

import type { Database } from '../clickhouse/database.ts';
import type { Settings } from '../config/settings.ts';
import { VISIBLE_WITHIN_MS } from '../sessions/stretch-rows.ts';
import { intentClusters } from './clusters.ts';
import { dailyTables } from './daily.ts';
import type { DerivedTable } from './derived-table.ts';
import { runFindings } from './findings.ts';

const TABLES: readonly DerivedTable[] = [dailyTables, runFindings, intentClusters];

interface Backlog {
  /** How far each table has been refreshed. */
  progress: Record<string, number>;
  /** When a row of `stretches` was last written, and a span of no session; 0 if every table is past that. */
  closed: number;
  arrived: number;
  version: number;
}

/** All that an idle service asks. Times are in microseconds. */
const BACKLOG = `
  WITH (SELECT maxMap(map(name, toUInt64(refreshed_until))) FROM refresh_progress) AS progress
  SELECT
    progress, toUnixTimestamp64Micro(now64(6)) AS version,
    (SELECT max(written) FROM stretches WHERE written > arrayMin(arrayMap(name -> progress[name], {names:Array(String)}))) AS closed,
    (SELECT max(written) * 1000 FROM arrivals
      WHERE written >= intDiv(toInt64(progress[{daily:String}]), 1000) - {idleMs:Int64} AND NOT notable) AS arrived`;

/** Brings each derived table up to date with what has changed since its last refresh. */
export async function refreshDerived(db: Database, settings: Settings): Promise<void> {
  const names = TABLES.map((table) => table.name);
  const rows = await db.rows<Backlog>(BACKLOG, {
    names,
    daily: dailyTables.name,
    idleMs: Math.ceil(settings.session.idle),
  });
  const { progress, closed, arrived, version } = rows[0] as Backlog;
  const refreshed: object[] = [];
  const failures: unknown[] = [];
  for (const table of TABLES) {
    const since = progress[table.name] ?? 0;
    if (closed <= since && !(table === dailyTables && arrived > 0)) continue;
    try {
      await table.refresh(db, { since, version }, settings);
      refreshed.push({ name: table.name, refreshed_until: version - VISIBLE_WITHIN_MS * 1000 });
    } catch (error) {
      // One table's fault does not hold up the others.
      failures.push(error);
    }
  }
  await db.insert('refresh_progress', refreshed);
  if (failures.length > 0) throw failures[0];
}

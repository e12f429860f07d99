import type { StretchRow } from '../analysis/rows.ts';
import type { Database } from '../clickhouse/database.ts';
import { inSlots, type Slot } from './stored-spans.ts';

/** Rows are readable this soon after the time in their `written` column, or else they are inserted again. */
export const VISIBLE_WITHIN_MS = 5000;

/** The columns of `stretches` that say where a session's rows are. Migration 2 explains them. */
export interface StoredStretch extends Slot {
  session_id: string;
  first_bucket: number;
  last_bucket: number;
  cut_time: number;
  first_expiry: number;
  expires: number;
  trace_ids: string[];
  span_count: number;
}

export type SlotRow = Omit<StoredStretch, 'span_count'> & Partial<StretchRow>;

export async function readStretches(db: Database, slots: readonly Slot[]): Promise<StoredStretch[]> {
  if (slots.length === 0) return [];
  return db.rows<StoredStretch>(`
    SELECT bucket, claim, session_id, first_bucket, last_bucket, cut_time, span_count,
      toUInt32(s.first_expiry) AS first_expiry, toUInt32(s.expires) AS expires, trace_ids
    FROM stretches AS s WHERE ${inSlots(slots)} AND s.expires > now()
    ORDER BY version DESC LIMIT 1 BY bucket, session_id`);
}

/** One insert for all of a session's rows, and one row for all that its tables show, so that they change together. */
export async function writeStretches(db: Database, rows: readonly SlotRow[], version: number): Promise<void> {
  const stored = rows.map(({ tasks, runs, failures, operations, models, ...row }) => ({
    ...row,
    version,
    tasks: byColumn(tasks),
    runs: byColumn(runs),
    failures: byColumn(failures),
    operations: byColumn(operations),
    models: byColumn(models),
  }));
  const start = performance.now();
  await db.insert('stretches', stored);
  if (performance.now() - start > VISIBLE_WITHIN_MS) await db.insert('stretches', stored);
}

/** The form in which a `Nested` column is inserted. */
export function byColumn(rows: readonly object[] | undefined): object | undefined {
  if (!rows?.[0]) return undefined;
  const columns: Record<string, unknown[]> = {};
  for (const column in rows[0]) columns[column] = rows.map((row) => (row as Record<string, unknown>)[column]);
  return columns;
}

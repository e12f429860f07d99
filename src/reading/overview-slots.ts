import { BUCKET_MS, bucketOf, DAY_MS } from '../sessions/claim.ts';
import { boundsOf } from './conditions.ts';
import type { Period } from './filters.ts';
import type { Source } from './source.ts';

const HOUR_MS = 3_600_000;
const WIDTHS = [60_000, 300_000, BUCKET_MS, HOUR_MS, 3 * HOUR_MS, 6 * HOUR_MS, DAY_MS];
const MAX_SLOTS = 48;

/** The bars of a chart: `count` equal lengths of time. The first and the last also hold what lies beyond them. */
export interface TimeSlots {
  startMs: number;
  widthMs: number;
  count: number;
}

export function slotsBetween(fromMs: number, toMs: number, narrowestMs = 0): TimeSlots {
  const least = Math.max((toMs - fromMs) / MAX_SLOTS, narrowestMs);
  const widthMs = WIDTHS.find((width) => width >= least) ?? Math.ceil(least / DAY_MS) * DAY_MS;
  const startMs = fromMs - (fromMs % Math.min(widthMs, DAY_MS));
  return { startMs, widthMs, count: Math.max(1, Math.ceil((toMs - startMs) / widthMs)) };
}

/** SQL for the slot of a time in milliseconds. */
export const slotOf = (timeMs: string, { startMs, widthMs, count }: TimeSlots): string =>
  `toUInt32(least(greatest(floor((${timeMs} - ${startMs}) / ${widthMs}), 0), ${count - 1}))`;

const HOLDS_DATA = { stretches: 'span_count > 0', span_rows: 'NOT superseded' };

/** When the first or last of a table's rows started, to 15 minutes. A clock at zero or in the future is passed over. */
export async function edgeOf(
  { db }: Source,
  table: keyof typeof HOLDS_DATA,
  edge: 'first' | 'last',
): Promise<number | undefined> {
  const [row] = await db.rows<{ bucket: number }>(
    `SELECT bucket FROM ${table} WHERE bucket BETWEEN 1 AND ${bucketOf(Date.now())} AND ${HOLDS_DATA[table]} AND expires > now()
    ORDER BY bucket ${edge === 'first' ? 'ASC' : 'DESC'} LIMIT 1`,
  );
  return row && row.bucket * BUCKET_MS;
}

/** A period with no start is drawn from its first data to its last. */
export async function slotsOfPeriod(source: Source, period: Period): Promise<TimeSlots> {
  const { fromMs, toMs } = boundsOf(period);
  const endMs = Math.min(toMs, Date.now());
  if (fromMs > 0) return slotsBetween(fromMs, endMs);
  const [first = endMs - DAY_MS, last = endMs] = await Promise.all([
    edgeOf(source, 'stretches', 'first'),
    edgeOf(source, 'stretches', 'last'),
  ]);
  return slotsBetween(first, Math.min(endMs, last + BUCKET_MS));
}

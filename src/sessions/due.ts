import { ByteReader } from '../bytes/byte-reader.ts';
import { type Database, valueTable } from '../clickhouse/database.ts';
import { BUCKET_MS, DAY_MS, inClaimSlice } from './claim.ts';
import { Activity } from './lanes.ts';
import type { Change } from './subject.ts';
import { TraceSearch } from './trace-claims.ts';

/** So many arrivals are held in memory at once, however many are due. */
const SLICE_ROWS = 200_000;

/** A lane's arrivals later than `after`, up to and with `until`. */
export interface Window {
  lane: number;
  after: number;
  until: number;
}

/** Where some spans were stored. */
export interface Place extends Change {
  rank: number;
  expires: number;
}

/** The arrivals of a window at one place, added up. */
export interface DueArrival extends Place {
  lane: number;
  spans: number;
  /** When the first arrived. */
  since: number;
  /** When the last was inserted. */
  written: number;
  /** Whether any is more than a possible timer event. */
  hasWork: boolean;
}

const inWindows = (windows: readonly Window[]): string =>
  `(${windows.map(({ lane, after, until }) => `lane = ${lane} AND at > ${after} AND at <= ${until}`).join(' OR ')})`;

/** The windows themselves if they are short, or else cut to `stepMs` from the first arrival in any of them. */
export async function firstStep(db: Database, windows: readonly Window[], stepMs: number): Promise<readonly Window[]> {
  if (windows.every(({ after, until }) => until - after <= stepMs)) return windows;
  const [first] = await db.rows<{ at: number }>(
    `SELECT at FROM arrivals WHERE ${inWindows(windows)} ORDER BY at LIMIT 1`,
  );
  if (first === undefined) return [];
  const end = Math.floor(first.at + stepMs);
  if (windows.every(({ until }) => until <= end)) return windows;
  return windows
    .map((window) => ({ ...window, until: Math.min(window.until, end) }))
    .filter(({ after, until }) => until > after);
}

/** The arrivals in these windows, in slices that never part one claim's. Traces that make no session are left out. */
export async function* dueArrivals(db: Database, windows: readonly Window[]): AsyncGenerator<DueArrival[]> {
  if (windows.length === 0) return;
  const [due] = await db.rows<{ count: number; plain: number; days: number[] }>(`
    SELECT count() AS count, countIf(NOT notable) AS plain,
      arrayConcat(groupUniqArray(toUInt64(intDiv(bucket, ${DAY_MS / BUCKET_MS}))), groupUniqArray(intDiv(at, ${DAY_MS}))) AS days
    FROM arrivals WHERE ${inWindows(windows)}`);
  if (!due?.count) return;
  const search = new TraceSearch();
  for (const day of due.days) search.near(day * DAY_MS);

  const slices = Math.ceil(due.count / SLICE_ROWS);
  for (let slice = 0; slice < slices; slice++) {
    const inSlice = `${inWindows(windows)} AND ${inClaimSlice(slice, slices)}`;
    const inNotableTrace = `toFixedString(trace, 16) IN (
      SELECT trace FROM trace_claims
      WHERE ${search.partitions} AND notable
        AND trace IN (SELECT toFixedString(trace, 16) FROM arrivals WHERE ${inSlice} AND NOT notable))`;
    yield await readArrivals(db, `${inSlice} AND (notable OR ${due.plain > 0 ? inNotableTrace : 0})`);
  }
}

async function readArrivals(db: Database, condition: string): Promise<DueArrival[]> {
  const reader = new ByteReader(
    await db.rowBinary(`
      SELECT claim, bucket, trace, rank, max(expires), lane, sum(spans), min(if(since > 0, since, at)), max(written),
        max(activity IN (${Activity.work}, ${Activity.carried}))
      FROM arrivals WHERE ${condition} GROUP BY lane, claim, bucket, trace, rank`),
  );
  const arrivals: DueArrival[] = [];
  while (reader.position < reader.bytes.length) {
    arrivals.push({
      claim: reader.uint64(),
      bucket: reader.uint32(),
      traceId: reader.text(reader.bytes.length, 'hex'),
      rank: reader.varint(),
      expires: reader.uint32(),
      lane: reader.uint32() | 0,
      spans: reader.uint64(),
      since: reader.uint64(),
      written: reader.uint64(),
      hasWork: reader.varint() !== 0,
    });
  }
  return arrivals;
}

/** Puts arrivals off until a later time in their lanes. */
export function carry(db: Database, arrivals: readonly (DueArrival & { at: number })[]): Promise<void> {
  if (arrivals.length === 0) return Promise.resolve();
  const columns = ['lane', 'at', 'claim', 'bucket', 'rank', 'spans', 'since', 'written', 'expires'] as const;
  const structure = `${columns.map((column) => `${column} Int64`).join()}, id String`;
  const rows = arrivals.map((arrival) => [...columns.map((column) => arrival[column]), arrival.traceId].join('\t'));
  return db.command(`
    INSERT INTO arrivals (${columns.join()}, trace, notable, activity)
    SELECT ${columns.join()}, unhex(id), 1, ${Activity.carried} FROM (${valueTable(structure, rows)})`);
}

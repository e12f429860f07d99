import type { Parameters } from '../clickhouse/database.ts';
import { bucketOf } from '../sessions/claim.ts';
import { type Paging, type Period, parseTime } from './filters.ts';

/** The end of ClickHouse's `Date`. */
const LAST_MS = Date.UTC(2149, 0);

export interface Page<Row> {
  rows: Row[];
  /** How many rows match. Null for spans, which are too many to count for each page. */
  total: number | null;
  /** The offset of the next page; null on the last. */
  nextOffset: number | null;
}

export interface Condition {
  sql: string;
  parameters: Parameters;
}

/** The SQL for each filter, in which `?` stands for its value. */
export type Clauses<Filters> = Record<Exclude<keyof Filters, keyof Period>, string>;

const TYPES: Record<string, string> = { string: 'String', number: 'Float64', boolean: 'Bool' };

export const ORIGIN = { service: 'service = ?', environment: 'environment = ?' };
export const DURATION = { min_duration_ms: 'duration_ms >= ?', max_duration_ms: 'duration_ms <= ?' };
export const contains = (text: string): string => `positionCaseInsensitiveUTF8(${text}, ?) > 0`;

/** Joins the clauses of the filters that are given to the `fixed` ones. */
export function where<Filters extends object>(
  filters: Filters,
  clauses: Partial<Record<keyof Filters, string>>,
  ...fixed: string[]
): Condition {
  const given = Object.entries(filters).filter(([name, value]) => value !== undefined && name in clauses);
  const chosen = given.map(([name, value]) =>
    (clauses[name as keyof Filters] as string).replaceAll('?', `{${name}:${TYPES[typeof value]}}`),
  );
  return {
    sql: [...fixed, ...chosen].map((clause) => `(${clause})`).join(' AND ') || '1',
    parameters: Object.fromEntries(given),
  };
}

export function boundsOf({ from, to }: Period): { fromMs: number; toMs: number } {
  const bounded = (time: string) => Math.min(parseTime(time), LAST_MS);
  return { fromMs: from ? bounded(from) : 0, toMs: to ? bounded(to) : LAST_MS };
}

const atTime = (timeMs: number): string => `fromUnixTimestamp64Milli(toInt64(${timeMs}), 'UTC')`;

/** Rows that start in the period. A row's bucket may be up to `reachMs` before its own start. */
export function startsIn(period: Period, reachMs: number, asTime: (timeMs: number) => string = atTime): string {
  if (!period.from && !period.to) return '1';
  const { fromMs, toMs } = boundsOf(period);
  const buckets = `bucket BETWEEN ${bucketOf(fromMs - reachMs)} AND ${bucketOf(toMs)}`;
  return `${buckets} AND start_time >= ${asTime(fromMs)} AND start_time < ${asTime(toMs)}`;
}

/** Selects these time columns as milliseconds since 1970, which is how the analysis has them. */
export const timesAsMs = (...columns: string[]): string =>
  `REPLACE (${columns.map((column) => `toUnixTimestamp64Micro(${column}) / 1000 AS ${column}`).join(', ')})`;

export const orderBy = ({ sort, order }: Paging, ...ties: string[]): string =>
  `ORDER BY ${[sort, ...ties].map((column) => `${column} ${order}`).join(', ')}`;

export const pageOf = <Row>(rows: Row[], total: number, { offset, limit }: Paging): Page<Row> => ({
  rows,
  total,
  nextOffset: offset + limit < total ? offset + limit : null,
});

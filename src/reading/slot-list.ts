import type { Database } from '../clickhouse/database.ts';
import type { Slot } from '../sessions/stored-spans.ts';
import { type Condition, orderBy, type Page, pageOf } from './conditions.ts';
import type { Paging } from './filters.ts';

/** A view of the tasks or runs in `stretches`. */
export interface SlotView {
  name: string;
  columns: string;
  id: string;
}

/** As `inSlots`, in a form that the reading user may run and that passes through a view. */
export const amongSlots = (slots: readonly Slot[]): string =>
  slots.length === 0
    ? '0'
    : `bucket IN (${[...new Set(slots.map((slot) => slot.bucket))].join()})
      AND (bucket, claim) IN (${[...new Set(slots.map(({ bucket, claim }) => `(${bucket}, ${claim})`))].join()})`;

/** Finds the page's slots from narrow columns, and only then reads the wide ones. `narrow` is a cheaper view of the same rows. */
export async function listBySlot<Row>(
  db: Database,
  view: SlotView,
  { sql, parameters }: Condition,
  paging: Paging,
  narrow = view.name,
): Promise<Page<Row>> {
  const ties = ['start_time', 'bucket', 'claim'];
  const [slots, [counted]] = await Promise.all([
    db.rows<Slot>(
      `SELECT bucket, claim FROM ${narrow} WHERE ${sql} ${orderBy(paging, ...ties)} LIMIT ${paging.offset + paging.limit}`,
      parameters,
    ),
    db.rows<{ total: number }>(`SELECT count() AS total FROM ${narrow} WHERE ${sql}`, parameters),
  ]);
  const onPage = slots.slice(paging.offset);
  const keyOf = ({ bucket, claim }: Slot) => `${bucket} ${claim}`;
  const keys = new Set(onPage.map(keyOf));
  const earlier = slots.slice(0, paging.offset).filter((slot) => keys.has(keyOf(slot))).length;
  const rows = await db.rows<Row>(
    `SELECT ${view.columns} FROM (
      SELECT * FROM ${view.name} WHERE ${amongSlots(onPage)} AND ${sql}
      ${orderBy(paging, ...ties, view.id)} LIMIT ${onPage.length} OFFSET ${earlier})`,
    parameters,
  );
  return pageOf(rows, counted?.total ?? 0, paging);
}

/** The slots of `stretches` in which any version of a row has this value. Without FINAL, a bloom filter answers. */
export const slotsWhere = (condition: string): string =>
  `(bucket, claim) IN (SELECT bucket, claim FROM stretches WHERE ${condition})`;

export async function findInSlots<Row>(
  db: Database,
  view: SlotView,
  column: string,
  id: string,
): Promise<Row | undefined> {
  const slots = await db.rows<Slot>(`SELECT DISTINCT bucket, claim FROM stretches WHERE has(${column}, {id:String})`, {
    id,
  });
  if (slots.length === 0) return undefined;
  const [row] = await db.rows<Row>(
    `SELECT ${view.columns} FROM (SELECT * FROM ${view.name} WHERE ${amongSlots(slots)} AND ${view.id} = {id:String}) LIMIT 1`,
    { id },
  );
  return row;
}

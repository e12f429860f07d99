import type { Database, Parameters } from '../clickhouse/database.ts';
import { orderBy, type Page, pageOf } from './conditions.ts';
import type { Paging } from './filters.ts';

/** A page of an aggregate query's rows. It is counted in the same pass, since grouping is most of the work. */
export async function listGrouped<Row>(
  db: Database,
  query: string,
  parameters: Parameters,
  paging: Paging,
  id: string,
): Promise<Page<Row>> {
  const page = (limit: number, offset: number) =>
    db.rows<Row & { total: number }>(
      `SELECT *, count() OVER () AS total FROM (${query}) ${orderBy(paging, id)} LIMIT ${limit} OFFSET ${offset}`,
      parameters,
    );
  const found = await page(paging.limit, paging.offset);
  const [first] = found.length === 0 && paging.offset > 0 ? await page(1, 0) : found;
  const rows = found.map(({ total: _, ...row }) => row as Row);
  return pageOf(rows, first?.total ?? 0, paging);
}

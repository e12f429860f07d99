import type { Child } from 'hono/jsx';
import { number } from '../format.ts';
import { href } from '../links.ts';
import type { Visit } from '../visit.ts';

export interface Column<Row> {
  title: string;
  cell(row: Row): Child;
  /** A `name` gets more room than other text and a `short` one less, and a `wide` column or a `bar` all that is left. */
  style?: 'number' | 'short' | 'name' | 'wide' | 'bar';
  /** The list's name for it, if the list can be sorted by it. */
  sort?: string;
}

export interface Sorting {
  sort: string;
  order: 'asc' | 'desc';
  href(sort: string, order: 'asc' | 'desc'): string;
}

interface TableProps<Row> {
  columns: readonly Column<Row>[];
  rows: readonly Row[];
  sorting?: Sorting;
  isCurrent?(row: Row): boolean;
}

export function Table<Row>({ columns, rows, sorting, isCurrent }: TableProps<Row>) {
  return (
    <div class="scroll">
      <table>
        <thead>
          <tr>{columns.map((column) => heading(column, sorting))}</tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr aria-current={isCurrent?.(row) ? 'true' : undefined}>
              {columns.map(({ cell, style }) => (
                <td class={style}>{cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function heading<Row>({ title, style, sort }: Column<Row>, sorting: Sorting | undefined) {
  const order = sort && sorting?.sort === sort ? sorting.order : undefined;
  return (
    <th scope="col" class={style} aria-sort={order && (order === 'asc' ? 'ascending' : 'descending')}>
      {sort && sorting ? <a href={sorting.href(sort, order === 'desc' ? 'asc' : 'desc')}>{title}</a> : title}
    </th>
  );
}

interface PagerProps {
  visit: Visit;
  offset: number;
  limit: number;
  shown: number;
  total: number | null;
  hasNext: boolean;
}

export function Pager({ visit: { path, query }, offset, limit, shown, total, hasNext }: PagerProps) {
  if (offset === 0 && !hasNext) return null;
  return (
    <footer class="heading">
      <span class="quiet">
        {number(offset + 1)} to {number(offset + shown)} {total !== null && `of ${number(total)}`}
      </span>
      <span class="row">
        {offset > 0 && (
          <a
            class="button"
            rel="prev"
            href={href(path, { ...query, offset: Math.max(offset - limit, 0) || undefined })}
          >
            Previous
          </a>
        )}
        {hasNext && (
          <a class="button" rel="next" href={href(path, { ...query, offset: offset + limit })}>
            Next
          </a>
        )}
      </span>
    </footer>
  );
}

const ROWS_AT_ONCE = 500;

/** One page of rows that are all in memory: the one that the URL names, else the one that holds `wanted`. */
export function paged<Row>(visit: Visit, all: readonly Row[], wanted = 0) {
  const asked = Number(visit.query.offset ?? wanted);
  const offset = asked > 0 && asked < all.length ? asked - (asked % ROWS_AT_ONCE) : 0;
  const rows = all.slice(offset, offset + ROWS_AT_ONCE);
  const place = { visit, offset, limit: ROWS_AT_ONCE, shown: rows.length, total: all.length };
  return { rows, pager: <Pager {...place} hasNext={offset + rows.length < all.length} /> };
}

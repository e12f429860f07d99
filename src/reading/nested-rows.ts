import type { Database } from '../clickhouse/database.ts';
import type { Slot } from '../sessions/stored-spans.ts';
import { type Condition, orderBy, type Page, pageOf } from './conditions.ts';
import type { Paging } from './filters.ts';

/**
 * The tasks or the runs in `stretches`, with times in milliseconds. The views `tasks` and `agent_runs` read all their
 * columns for any query; ClickHouse leaves out the unused ones only when the join is in the query itself.
 */
export interface NestedRows {
  /** A FROM clause and the start of a WHERE clause, to be followed by AND. */
  from: string;
  columns: string;
  id: string;
  /** A condition on `stretches` for holding the row whose id is `?`. A bloom filter answers it. */
  holdsId: string;
}

const SHARED = 'user_id, kind, start_time, input_tokens, output_tokens, cost_usd, service, environment, release';

function nestedRows(nested: string, id: string, own: string, alsoJoined: string): NestedRows {
  const columns = `${id}, ${own}, ${SHARED}`;
  const joins = columns.replace(/\w+/g, (name) => `${nested}.${name} AS ${name}`);
  return {
    from: `FROM stretches FINAL ARRAY JOIN ${joins}, ${alsoJoined} WHERE expires > now()`,
    columns: `${columns}, duration_ms, session_id, bucket, claim`,
    id,
    holdsId: `has(${nested}.${id}, ?)`,
  };
}

export const RUNS = nestedRows(
  'runs',
  'run_id',
  'task_id, trace_id, agent, surface, ai_calls, tool_calls, failed_tool_calls, repeats, repairs, result, reason',
  'runs.shape AS shape, runs.duration_ms AS duration_ms',
);

export const TASKS = nestedRows(
  'tasks',
  'task_id',
  `chat_id, document_id, name, intent, category, outcome, outcome_evidence, signals, surfaces, agents, end_time,
  user_messages, span_count, error_count, error_causes`,
  'arrayMap((start, end) -> end - start, tasks.start_time, tasks.end_time) AS duration_ms',
);

/** As `inSlots`, in a form that the reading user may run. */
export const amongSlots = (slots: readonly Slot[]): string =>
  slots.length === 0
    ? '0'
    : `(bucket, claim) IN (${[...new Set(slots.map(({ bucket, claim }) => `(${bucket}, ${claim})`))].join()})`;

/** The slots in which any version of a row meets a condition. Without FINAL, an index can answer it. */
export const slotsWhere = (condition: string): string =>
  `(bucket, claim) IN (SELECT bucket, claim FROM stretches WHERE ${condition})`;

/** Finds the page's slots from narrow columns, and only then reads the wide ones. */
export async function listNested<Row>(
  db: Database,
  { from, columns, id }: NestedRows,
  { sql, parameters }: Condition,
  paging: Paging,
): Promise<Page<Row>> {
  const ties = ['start_time', 'bucket', 'claim'];
  const [slots, [counted]] = await Promise.all([
    db.rows<Slot>(
      `SELECT bucket, claim ${from} AND ${sql} ${orderBy(paging, ...ties)} LIMIT ${paging.offset + paging.limit}`,
      parameters,
    ),
    db.rows<{ total: number }>(`SELECT count() AS total ${from} AND ${sql}`, parameters),
  ]);
  const onPage = slots.slice(paging.offset);
  if (onPage.length === 0) return pageOf([], counted?.total ?? 0, paging);
  const keyOf = ({ bucket, claim }: Slot) => `${bucket} ${claim}`;
  const keys = new Set(onPage.map(keyOf));
  const earlier = slots.slice(0, paging.offset).filter((slot) => keys.has(keyOf(slot))).length;
  const rows = await db.rows<Row>(
    `SELECT ${columns} ${from} AND ${amongSlots(onPage)} AND ${sql}
    ${orderBy(paging, ...ties, id)} LIMIT ${onPage.length} OFFSET ${earlier}`,
    parameters,
  );
  return pageOf(rows, counted?.total ?? 0, paging);
}

export const withId = ({ id, holdsId }: NestedRows): string => `${slotsWhere(holdsId)} AND ${id} = ?`;

/** The rows that meet a clause in which `?` stands for `value`, in the order they started. */
export function findNested<Row>(
  db: Database,
  { from, columns }: NestedRows,
  clause: string,
  value: string,
): Promise<Row[]> {
  const condition = clause.replaceAll('?', '{value:String}');
  return db.rows(`SELECT ${columns} ${from} AND ${condition} ORDER BY start_time`, { value });
}

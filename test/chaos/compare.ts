import type { ClickHouse } from '../../benchmarks/harness/clickhouse.ts';

export interface Difference {
  table: string;
  /** In the clean run. */
  rows: number;
  lost: number;
  /** Second copies, and rows that the clean run does not have. */
  doubled: number;
  changed: number;
  /** One of the rows that differ, from each run. */
  example?: { clean: object[]; faulty: object[] };
}

interface Table {
  key: string;
  columns?: string;
}

const TABLES: Record<string, Table> = {
  spans: { key: 'trace_id, span_id' },
  session_traces: { key: 'session_id, trace_id' },
  sessions: { key: 'session_id' },
  tasks: { key: 'task_id', columns: '* EXCEPT (cluster_id, label_rank)' },
  agent_runs: { key: 'run_id' },
  error_groups: { key: 'day, fingerprint, service, environment' },
  operation_errors: { key: 'day, operation, cause, surface, service, environment' },
  // The last bits of a sum of floats depend on the order of its terms.
  model_usage: { key: 'day, model, agent, service, environment', columns: '* REPLACE round(cost_usd, 6) AS cost_usd' },
};

/** These depend on history, so they need only be free of duplicates. */
const KEYS_OF_HISTORY = { run_findings: 'run_id, step, kind, subject', intent_clusters: 'cluster_id' };

/** Compares every column of every row. */
export async function compareTables(clean: ClickHouse, faulty: ClickHouse): Promise<Difference[]> {
  const differences: Difference[] = [];
  for (const [table, shape] of Object.entries(TABLES)) differences.push(await compare(clean, faulty, table, shape));
  for (const [table, key] of Object.entries(KEYS_OF_HISTORY)) {
    const rows = await clean.number(`SELECT count() FROM spanfold.${table}`);
    const doubled = await faulty.number(`SELECT count() - uniqExact((${key})) FROM spanfold.${table}`);
    differences.push({ table, rows, lost: 0, doubled, changed: 0 });
  }
  return differences;
}

async function compare(clean: ClickHouse, faulty: ClickHouse, table: string, { key, columns = '*' }: Table) {
  const source = `(SELECT ${columns} FROM spanfold.${table})`;
  const id = `hex(sipHash64(${key}))`;
  const digest = `SELECT ${id} AS id, hex(sipHash64(formatRow('TSV', *))) AS hash FROM ${source}`;
  const digests = (run: ClickHouse) => run.database.rows<{ id: string; hash: string }>(digest);

  const expected = await digests(clean);
  const unseen = new Map(expected.map((row) => [row.id, row.hash]));
  const difference: Difference = { table, rows: expected.length, lost: 0, doubled: 0, changed: 0 };
  let odd: string | undefined;
  for (const row of await digests(faulty)) {
    const hash = unseen.get(row.id);
    unseen.delete(row.id);
    if (hash === row.hash) continue;
    difference[hash === undefined ? 'doubled' : 'changed']++;
    odd = row.id;
  }
  difference.lost = unseen.size;
  odd ??= unseen.keys().next().value;
  if (odd) {
    const show = (run: ClickHouse) =>
      run.database.rows<object>(`SELECT * FROM ${source} WHERE ${id} = {odd:String}`, { odd });
    difference.example = { clean: await show(clean), faulty: await show(faulty) };
  }
  return difference;
}

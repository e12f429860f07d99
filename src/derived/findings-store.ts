import { createInterface } from 'node:readline';
import type { ComparedRun, Finding } from '../analysis/findings/index.ts';
import type { RunRow } from '../analysis/rows.ts';
import type { Database } from '../clickhouse/database.ts';

type Changed = { since: number; version: number };

export interface OddRun {
  bucket: number;
  session_id: string;
  run_id: string;
  findings: Finding[];
  expires: number;
}

export type ChangedRun = [
  agentKey: string,
  bucket: number,
  sessionId: string,
  runId: string,
  expires: number,
  shape: string,
];

const agentKey = (service: string, environment: string, agent: string, kind: string) =>
  `toJSONString([${[service, environment, agent, kind].map((part) => `toString(${part})`).join(', ')}])`;

const IS_CHANGED = `written > {since:UInt64}
  AND (bucket, claim) IN (SELECT bucket, claim FROM stretches WHERE written > {since:UInt64})`;

/** Nothing shows how a run of MCP or CLI calls ended, so there a good run is one in which no call failed. */
const CHANGED_RUNS = `
  SELECT ${agentKey('r.service', 'r.environment', 'r.agent', 'r.kind')} AS agent_key, bucket, session_id,
    r.run_id AS run_id, r.start_time AS run_start, toString(r.result) AS result, toString(r.reason) AS reason,
    r.shape AS shape, toUInt32(expires) AS run_expires,
    r.result = 'completed' OR (r.kind IN ('mcp', 'cli') AND r.failed_tool_calls = 0) AS is_good
  FROM stretches FINAL ARRAY JOIN runs AS r WHERE ${IS_CHANGED}`;

/** A baseline is a set of runs, so taking a run in twice changes nothing, and a run analysed again replaces itself. */
export function updateBaselines(db: Database, changed: Changed, size: number): Promise<void> {
  return db.command(
    `INSERT INTO run_baselines
    SELECT agent_key, groupArraySortedIf(${size})(run, is_good) AS latest, {version:UInt64}, max(run.6)
    FROM (
      SELECT agent_key, (-run_start, run_id, result, reason, shape, run_expires) AS run, is_good FROM (${CHANGED_RUNS})
      UNION ALL
      SELECT agent_key, (b.order, b.run_id, b.result, b.reason, b.shape, b.expires) AS run, true AS is_good
      FROM run_baselines FINAL ARRAY JOIN runs AS b
      WHERE agent_key IN (SELECT agent_key FROM (${CHANGED_RUNS})) AND b.expires > now()
        AND cityHash64(b.run_id) NOT IN (SELECT cityHash64(run_id) FROM (${CHANGED_RUNS}))
    )
    GROUP BY agent_key`,
    changed,
  );
}

async function* lines<Row>(db: Database, query: string, changed: Changed): AsyncGenerator<Row> {
  const input = await db.stream(query, 'JSONCompactEachRow', changed);
  for await (const line of createInterface({ input })) yield JSON.parse(line);
}

/** The baselines that this refresh, or a later one, has written. */
export const updatedBaselines = (db: Database, changed: Changed) =>
  lines<[agentKey: string, shapes: string[]]>(
    db,
    'SELECT agent_key, runs.shape FROM run_baselines FINAL WHERE version >= {version:UInt64}',
    changed,
  );

export const changedRuns = (db: Database, changed: Changed) =>
  lines<ChangedRun>(
    db,
    `SELECT agent_key, bucket, session_id, run_id, run_expires, shape FROM (${CHANGED_RUNS})`,
    changed,
  );

/** Replaces the findings of every changed stretch with these, in one insert. */
export async function replaceFindings(db: Database, changed: Changed, found: readonly OddRun[]): Promise<void> {
  const earlier = await db.rows<Omit<OddRun, 'findings'>>(
    `SELECT bucket, session_id, run_id, toUInt32(expires) AS expires FROM odd_runs FINAL
    WHERE (bucket, session_id) IN (SELECT bucket, session_id FROM stretches FINAL WHERE ${IS_CHANGED}) AND notEmpty(findings)`,
    changed,
  );
  await db.insert('odd_runs', [
    ...earlier.map((run) => ({ ...run, findings: [], version: changed.version - 1 })),
    ...found.map((run) => ({ ...run, version: changed.version })),
  ]);
}

/** The baseline of a run's agent, for `explainRun`. */
export function baselineRuns(
  db: Database,
  { service, environment, agent, kind }: Pick<RunRow, 'service' | 'environment' | 'agent' | 'kind'>,
): Promise<ComparedRun[]> {
  return db.rows(
    `SELECT b.run_id AS run_id, b.result AS result, b.reason AS reason, b.shape AS shape
    FROM run_baselines FINAL ARRAY JOIN runs AS b
    WHERE agent_key = ${agentKey('{service:String}', '{environment:String}', '{agent:String}', '{kind:String}')}
      AND b.expires > now()`,
    { service, environment, agent, kind },
  );
}

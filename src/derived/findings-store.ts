import type { ComparedRun, Finding } from '../analysis/findings/index.ts';
import type { RunRow } from '../analysis/rows.ts';
import type { Database } from '../clickhouse/database.ts';

type Changed = { since: number; version: number };

interface OddRun {
  bucket: number;
  session_id: string;
  run_id: string;
  findings: Finding[];
  expires: number;
}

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

const CHANGED_AGENTS = `
  SELECT ${agentKey('s', 'e', 'a', 'k')} FROM stretches FINAL
  ARRAY JOIN runs.service AS s, runs.environment AS e, runs.agent AS a, runs.kind AS k WHERE ${IS_CHANGED} GROUP BY s, e, a, k`;

export async function hasChangedRuns(db: Database, changed: Changed): Promise<boolean> {
  const query = 'SELECT 1 FROM stretches WHERE written > {since:UInt64} AND notEmpty(runs.kind) LIMIT 1';
  return (await db.rows(query, changed)).length > 0;
}

/** A baseline is a set of runs, so taking a run in twice changes nothing, and a run analysed again replaces itself. */
export function updateBaselines(db: Database, changed: Changed, size: number): Promise<void> {
  return db.command(
    `INSERT INTO run_baselines
    SELECT
      agent_key, arraySort(groupArrayIf((-run_start, run_id, result, reason, shape, run_expires), is_good)),
      {version:UInt64}, max(run_expires)
    FROM (
      SELECT * FROM (
        SELECT agent_key, run_start, run_id, result, reason, shape, run_expires, is_good FROM (${CHANGED_RUNS})
        UNION ALL
        SELECT agent_key, -b.order, b.run_id, b.result, b.reason, b.shape, b.expires, true
        FROM run_baselines FINAL ARRAY JOIN runs AS b
        WHERE agent_key IN (${CHANGED_AGENTS})
          AND b.expires > now() AND cityHash64(b.run_id) NOT IN (SELECT cityHash64(arrayJoin(runs.run_id)) FROM stretches FINAL WHERE ${IS_CHANGED})
      ) ORDER BY is_good DESC, run_start DESC, run_id LIMIT ${size} BY agent_key
    )
    GROUP BY agent_key`,
    changed,
  );
}

/** Every field is JSON text, which holds no tab or line end, so it is sent as it is and parsed only if needed. */
async function eachRow(db: Database, query: string, changed: Changed, take: (fields: string[]) => void): Promise<void> {
  const input = await db.stream(query, 'TabSeparatedRaw', changed);
  let rest = '';
  for await (const chunk of input.setEncoding('utf8')) {
    const lines = (chunk as string).split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() as string;
    for (const line of lines) {
      if (!line.startsWith('["')) throw new Error('reading the changed runs failed halfway');
      take(line.split('\t'));
    }
  }
}

/** The baselines that this refresh, or a later one, has written. */
export const eachBaseline = (db: Database, changed: Changed, take: (agentKey: string, shapes: string[]) => void) =>
  eachRow(
    db,
    `SELECT arrayStringConcat(arrayPushFront(runs.shape, agent_key), '\\t') FROM run_baselines FINAL WHERE version >= {version:UInt64}`,
    changed,
    ([key = '', ...shapes]) => take(key, shapes),
  );

/** The changed runs in which `judge` finds something. */
export async function judgeChangedRuns(
  db: Database,
  changed: Changed,
  judge: (agentKey: string, shape: string) => Finding[],
): Promise<OddRun[]> {
  const found: OddRun[] = [];
  const query = `SELECT agent_key, shape, bucket, toJSONString(session_id), toJSONString(run_id), run_expires FROM (${CHANGED_RUNS})`;
  await eachRow(db, query, changed, ([key = '', shape = '', ...rest]) => {
    const findings = judge(key, shape);
    if (findings.length === 0) return;
    const [bucket, session_id, run_id, expires] = rest.map((field) => JSON.parse(field));
    found.push({ bucket, session_id, run_id, findings, expires });
  });
  return found;
}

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

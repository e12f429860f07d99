import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { errorHref, LIST_PATHS, runHref, sessionHref, taskHref, traceHref } from '../../src/web/links.ts';
import { panelQueries, traceSearch, traceView } from '../../test/dashboards/grafana.ts';
import type { ClickHouse } from '../harness/clickhouse.ts';
import { withCleanup } from '../harness/scratch.ts';
import { startSpanfold } from '../harness/spanfold.ts';
import { median } from '../harness/statistics.ts';

const REPEATS = 5;
/** The period that the dashboards and pages open with. */
const WEEK_MS = 7 * 86_400_000;

/** The median milliseconds of each page, MCP tool and dashboard query, after one call to warm it up. */
export function timeReads(clickhouse: ClickHouse): Promise<Record<string, number>> {
  return withCleanup(async (defer) => {
    const { web } = await startSpanfold(defer, { role: 'web', settings: { SPANFOLD_DATA_DIR: clickhouse.dataDir } });
    const mcp = new Client({ name: 'benchmark', version: '1' });
    await mcp.connect(new StreamableHTTPClientTransport(new URL(`http://${web}/mcp`)));
    defer(() => mcp.close());

    const page = (path: string) => async () => {
      const reply = await fetch(`http://${web}${path}`);
      await reply.arrayBuffer();
      if (!reply.ok) throw new Error(`status ${reply.status}`);
    };
    const tool = (name: string, given: Record<string, unknown>) => async () => {
      const { isError, content } = await mcp.callTool({ name, arguments: given });
      if (isError) throw new Error(JSON.stringify(content));
    };
    const sql = (query: string) => () => clickhouse.tables.rowBinary(query);

    const { run, task, session, trace, error } = await examples(clickhouse);
    const view = { from: Date.now() - WEEK_MS, to: Date.now() };
    const reads: [string, () => Promise<unknown>][] = [
      ...['/', '/arrivals', ...Object.values(LIST_PATHS)].map((path) => named(`Page ${path}`, page(path))),
      ['Page of a run', page(runHref(run))],
      ['Page of a task', page(taskHref(task))],
      ['Page of a session', page(sessionHref(session))],
      ['Page of a trace', page(traceHref(trace))],
      ['Page of an error group', page(errorHref(error))],
      ...Object.keys(LIST_PATHS).map((type) => named(`MCP listEntities, ${type}`, tool('listEntities', { type }))),
      ...Object.entries({ run, task, session, trace, error }).map(([kind, id]) =>
        named(`MCP getEntity, ${kind}`, tool('getEntity', { id })),
      ),
      ['MCP getSpanText', tool('getSpanText', { id: run, step: 'S3' })],
      ['MCP compareRuns', tool('compareRuns', { id: run })],
      ['MCP exportData, 100 runs', tool('exportData', { limit: 100 })],
      ['MCP query, runs by agent', tool('query', { sql: 'SELECT agent, count() FROM agent_runs GROUP BY agent' })],
      ...panelQueries(view).map((panel: { name: string; sql: string }) =>
        named(`Grafana ${panel.name}`, sql(panel.sql)),
      ),
      ['Grafana, search for traces', sql(traceSearch(view))],
      ['Grafana, one trace', sql(traceView(trace))],
    ];

    const times: Record<string, number> = {};
    for (const [name, read] of reads) times[name] = await medianMs(name, read);
    return times;
  });
}

const named = (name: string, read: () => Promise<unknown>): [string, typeof read] => [name, read];

async function medianMs(name: string, read: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  try {
    while (times.length <= REPEATS) {
      const began = performance.now();
      await read();
      times.push(performance.now() - began);
    }
  } catch (error) {
    // One failure, such as a query over its limits, should not cost the figures of a long run.
    console.error(`${name} failed: ${(error as Error).message}`);
    process.exitCode = 1;
    return Number.NaN;
  }
  return median(times.slice(1));
}

async function examples({ tables }: ClickHouse) {
  const [found] = await tables.rows<Record<'run' | 'task' | 'session' | 'trace' | 'error', string>>(`
    SELECT run_id AS run, task_id AS task, session_id AS session, trace_id AS trace,
      (SELECT argMax(fingerprint, failures) FROM error_groups) AS error
    FROM agent_runs WHERE reason = 'max_turns' AND task_id != '' ORDER BY run_id LIMIT 1`);
  if (!found) throw new Error('There is no run to open');
  return found;
}

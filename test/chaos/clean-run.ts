import { isDeepStrictEqual } from 'node:util';
import { countRows } from '../../benchmarks/compare/spanfold-side.ts';
import { type ClickHouse, startClickHouse } from '../../benchmarks/harness/clickhouse.ts';
import { grpcExporter } from '../../benchmarks/harness/exporter.ts';
import { type Defer, withCleanup } from '../../benchmarks/harness/scratch.ts';
import { runSpanfold, startSpanfold } from '../../benchmarks/harness/spanfold.ts';
import { sum } from '../../benchmarks/harness/statistics.ts';
import type { Traffic } from '../../benchmarks/traffic/stream.ts';

/** Protobuf requests add up when joined, and fewer inserts make this run much shorter. */
const REQUESTS_JOINED = 40;

/** One process takes the traffic once and in order, and closes every session at the end. */
export async function cleanRun(defer: Defer, sent: Traffic[]): Promise<ClickHouse> {
  const requests = sent.flatMap((traffic) => traffic.requests);
  const clickhouse = await startClickHouse(defer);
  const settings = { SPANFOLD_DATA_DIR: clickhouse.dataDir };
  await withCleanup(async (untilSent) => {
    const exporter = grpcExporter([(await startSpanfold(untilSent, { role: 'receiver', settings })).grpc]);
    untilSent(exporter.close);
    for (let next = 0; next < requests.length; next += REQUESTS_JOINED) {
      await exporter.send(Buffer.concat(requests.slice(next, next + REQUESTS_JOINED).map(({ body }) => body)));
    }
  });
  await runSpanfold(settings, 'flush');

  // Two runs could agree by being wrong in the same way, so this one must match what the generator made.
  const total = (kind: 'spans' | 'sessions' | 'runs') => sum(sent.map((traffic) => traffic[kind]));
  const made = { spans: total('spans'), sessions: total('sessions'), runs: total('runs') };
  const found = await countRows(clickhouse);
  if (!isDeepStrictEqual(found, made)) {
    throw new Error(`The clean run has ${JSON.stringify(found)}, and the traffic ${JSON.stringify(made)}`);
  }
  return clickhouse;
}

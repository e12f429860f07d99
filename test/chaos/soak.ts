import { setTimeout as sleep } from 'node:timers/promises';
import { Command } from 'commander';
import { startBroker } from '../../benchmarks/compare/broker.ts';
import { spanfoldSide } from '../../benchmarks/compare/spanfold-side.ts';
import { startClickHouse } from '../../benchmarks/harness/clickhouse.ts';
import { grpcExporter } from '../../benchmarks/harness/exporter.ts';
import { sendAll } from '../../benchmarks/harness/load.ts';
import { residentMb } from '../../benchmarks/harness/proc.ts';
import { printTable, writeJson } from '../../benchmarks/harness/report.ts';
import { withCleanup } from '../../benchmarks/harness/scratch.ts';
import { median, rounded } from '../../benchmarks/harness/statistics.ts';
import { loadProse } from '../../benchmarks/traffic/prose.ts';
import { encodeRequest, streamBatches } from '../../benchmarks/traffic/stream.ts';
import { WORKLOADS } from '../../benchmarks/traffic/workloads.ts';

/** Span time passes this much faster than the clock, so that sessions open and close throughout. */
const SPEED = 10;
const SAMPLES = 60;
/** How far the last quarter's median memory may be above the third's. */
const GROWTH_ALLOWED = 1.15;
/** ClickHouse slows inserts down at 1,000 parts in a partition. */
const PARTS_ALLOWED = 150;

const { minutes, rate, json } = new Command('npm run soak --')
  .description('Sends steady agent traffic through Kafka, and checks that memory stays flat and parts stay few.')
  .option('--minutes <count>', 'for how long', Number, 15)
  .option('--rate <count>', 'spans a second', Number, 3000)
  .option('--json <file>', 'also write the samples to a file')
  .parse()
  .opts<{ minutes: number; rate: number; json?: string }>();

await withCleanup(async (defer) => {
  const broker = await startBroker(defer);
  const clickhouse = await startClickHouse(defer);
  const pipeline = await spanfoldSide({})({ defer, broker, clickhouse, speed: SPEED });
  const exporter = grpcExporter([pipeline.address]);
  defer(exporter.close);

  const lengthMs = minutes * 60_000;
  const sent = { spans: 0, sessions: 0, runs: 0 };
  function* requests() {
    const { player, spansPerRequest } = WORKLOADS.agent;
    const to = Date.now();
    const stream = { play: player(loadProse()), spansPerRequest, seed: 1, from: to - lengthMs * SPEED, to };
    for (const batch of streamBatches({ ...stream, spans: minutes * 60 * rate }, sent)) {
      sent.spans += batch.length;
      yield encodeRequest(batch);
    }
  }

  const samples: Record<string, number>[] = [];
  async function watch() {
    while (samples.length < SAMPLES) {
      await sleep(lengthMs / SAMPLES);
      const pids = Object.entries({ ...pipeline.pids, clickhouse: clickhouse.pid() });
      samples.push({
        ...Object.fromEntries(pids.map(([name, pid]) => [`${name} MB`, residentMb(pid)])),
        parts: await clickhouse.number('SELECT count() FROM parts WHERE active'),
      });
    }
  }
  await Promise.all([sendAll(exporter, requests(), { rate, senders: 8 }), watch()]);
  await pipeline.stored(sent.spans);
  await pipeline.finish();

  const series = (name: string) => samples.map((sample) => sample[name] ?? Number.NaN);
  const quarter = (name: string, index: number) =>
    rounded(median(series(name).slice((index * SAMPLES) / 4, ((index + 1) * SAMPLES) / 4)));
  const most = (name: string) => rounded(Math.max(...series(name)));
  printTable(
    ['Median by quarter', '1', '2', '3', '4', 'Most'],
    Object.keys(samples[0] ?? {}).map((name) => [
      name,
      ...[0, 1, 2, 3].map((index) => quarter(name, index)),
      most(name),
    ]),
  );

  const found = await pipeline.rows();
  const problems = [
    ...['receiver MB', 'processor MB'].map(
      (name) => quarter(name, 3) > GROWTH_ALLOWED * quarter(name, 2) && `${name} still grows`,
    ),
    most('parts') > PARTS_ALLOWED && `more than ${PARTS_ALLOWED} parts`,
    JSON.stringify(found) !== JSON.stringify(sent) && `found ${JSON.stringify(found)}, sent ${JSON.stringify(sent)}`,
  ].filter(Boolean);
  writeJson(json, { minutes, rate, sent, samples, problems });
  console.log(problems.length > 0 ? `FAILED: ${problems.join('; ')}` : `Passed with ${sent.spans} spans.`);
  if (problems.length > 0) process.exitCode = 1;
});

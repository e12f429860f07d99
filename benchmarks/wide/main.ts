import { resolve } from 'node:path';
import { Command } from 'commander';
import { startClickHouse } from '../harness/clickhouse.ts';
import { grpcExporter } from '../harness/exporter.ts';
import { sendAll } from '../harness/load.ts';
import { printTable, writeJson } from '../harness/report.ts';
import { withCleanup } from '../harness/scratch.ts';
import { runSpanfold, startSpanfold } from '../harness/spanfold.ts';
import { timeInterfaces } from './jobs.ts';
import { timeReads } from './reads.ts';
import { asProtobuf, sampleRequests } from './sample.ts';

const GROWTH = 10;

const program = new Command('npm run bench:wide --').description("Times spanfold's other interfaces. Needs Linux.");
const whole = (ms: number | undefined) => (ms === undefined ? undefined : Math.round(ms));

program
  .command('interfaces', { isDefault: true })
  .description(`every command, page, MCP tool and dashboard, at a small size and at ${GROWTH} times that`)
  .option('--spans <count>', 'the small size', Number, 30_000)
  .option('--json <file>', 'also write the figures to a file')
  .action(async ({ spans, json }: { spans: number; json?: string }) => {
    const small = await timeInterfaces(spans);
    const large = await timeInterfaces(spans * GROWTH);
    printTable(
      ['', `ms at ${spans} spans`, 'CPU ms', `ms at ${spans * GROWTH}`, 'CPU ms', 'Growth'],
      Object.entries(small).map(([name, { ms, cpuMs }]) => {
        const after = large[name] ?? { ms: Number.NaN };
        const growth = (after.cpuMs ?? after.ms) / (cpuMs ?? ms);
        return [name, whole(ms), whole(cpuMs), whole(after.ms), whole(after.cpuMs), `${growth.toFixed(1)}x`];
      }),
    );
    writeJson(json, { spans, small, large });
  });

program
  .command('queries')
  .description('every page, MCP tool and dashboard query on a large store, slowest first')
  .option('--spans <count>', 'how many spans to fill an empty store with', Number, 10_000_000)
  .option('--data-dir <dir>', 'keep the store here, to time it again without filling it')
  .option('--json <file>', 'also write the figures to a file')
  .action(({ spans, dataDir, json }: { spans: number; dataDir?: string; json?: string }) =>
    withCleanup(async (defer) => {
      const clickhouse = await startClickHouse(defer, dataDir && resolve(dataDir));
      const settings = { SPANFOLD_DATA_DIR: clickhouse.dataDir };
      const count = async () =>
        Number(await runSpanfold(settings, 'query', 'SELECT count() FROM spans', '--format', 'TSV'));
      if ((await count()) === 0) await fill(settings, spans);
      await clickhouse.mergesSettled();
      const stored = await count();
      const times = await timeReads(clickhouse);
      const slowestFirst = Object.entries(times).sort(
        ([, a], [, b]) => (b || Number.MAX_VALUE) - (a || Number.MAX_VALUE),
      );
      printTable(
        ['', `ms at ${stored} spans`],
        slowestFirst.map(([name, ms]) => [name, whole(ms)]),
      );
      writeJson(json, { spans: stored, ms: times });
    }),
  );

async function fill(settings: Record<string, string>, spans: number): Promise<void> {
  console.error(`Sending ${spans} spans`);
  function* requests() {
    for (const request of sampleRequests(spans)) yield { body: asProtobuf(request), spans: request.spans };
  }
  await withCleanup(async (defer) => {
    const exporter = grpcExporter([(await startSpanfold(defer, { role: 'receiver', settings })).grpc]);
    defer(exporter.close);
    await sendAll(exporter, requests(), { senders: 32 });
  });
  console.error('Closing their sessions');
  await runSpanfold(settings, 'flush');
}

await program.parseAsync();

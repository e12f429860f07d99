import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startClickHouse } from '../../benchmarks/harness/clickhouse.ts';
import { scratchFolder, waitFor, withCleanup } from '../../benchmarks/harness/scratch.ts';
import { startSpanfold } from '../../benchmarks/harness/spanfold.ts';
import type { Endpoint } from '../../src/clickhouse/embedded/launch.ts';
import { type Bench, type Fault, IDLE_MS, type Rig, restart, terminate, withFullDisk } from './rig.ts';

/** The default deployment: one process and the ClickHouse that it starts. */
export async function embeddedRig(bench: Bench): Promise<Rig> {
  const dataDir = scratchFolder(bench.defer);
  const settings = { SPANFOLD_DATA_DIR: dataDir, SPANFOLD_SESSION_IDLE: `${IDLE_MS}ms` };
  const spanfold = await startSpanfold(bench.defer, { role: 'receiver,processor,web', settings });
  const engine = (): Endpoint => JSON.parse(readFileSync(join(dataDir, 'clickhouse', 'endpoint.json'), 'utf8'));

  const faults: Fault[] = [
    { name: 'embedded process killed', weight: 3, inject: () => restart(spanfold) },
    {
      name: 'embedded process stopped',
      weight: 1,
      async inject() {
        await terminate(spanfold, bench);
        await restart(spanfold);
      },
    },
    {
      name: 'embedded ClickHouse killed',
      weight: 2,
      async inject() {
        const { pid } = engine();
        process.kill(pid, 'SIGKILL');
        await spanfold.process.until(() => engine().pid !== pid);
        await spanfold.ready();
      },
    },
    {
      name: 'embedded disk full',
      weight: 1,
      inject: () =>
        withCleanup(async (defer) => {
          const { database } = await startClickHouse(defer, dataDir);
          await withFullDisk(database, async () => {
            const before = bench.refusals();
            await waitFor('a refusal', async () => bench.refusals() > before, { seconds: 60, everyMs: 50 });
            await sleep(IDLE_MS);
          });
        }),
    },
  ];
  return {
    addresses: [spanfold.grpc],
    faultLists: [faults],
    drained: () => startClickHouse(bench.defer, dataDir),
    problems: async () => (spanfold.process.running() ? [] : [`It exited:\n${spanfold.process.output()}`]),
    settings,
  };
}

import { setTimeout as sleep } from 'node:timers/promises';
import type { ClickHouse } from '../../benchmarks/harness/clickhouse.ts';
import type { Spanfold } from '../../benchmarks/harness/spanfold.ts';
import type { Random } from '../../src/demo/tracing/random.ts';
import type { Held, Moment } from './proxy.ts';
import { type Bench, type Fault, IDLE_MS, restart, terminate, withFullDisk } from './rig.ts';

export const GROUP_TIMEOUT_MS = 3000;

const SPANS = 'span_rows';
const RESULTS = 'stretches';
/** Written by a sweep: the sessions that it put off, and how far it got. */
const BOOKKEEPING = ['arrivals', 'lane_progress'];

interface Targets {
  bench: Bench;
  receivers: Spanfold[];
  processors: Spanfold[];
  clickhouse: ClickHouse;
  startProcessor(): Promise<Spanfold>;
  hold(table: string, moment: Moment): Promise<Held & { processor: Spanfold }>;
}

export function processFaults({ bench, receivers, processors, clickhouse, startProcessor, hold }: Targets): Fault[] {
  const killDuring = (tables: string[]) => async (random: Random) => {
    const held = await hold(random.pick(tables), random.pick(['request', 'reply']));
    await sleep(random.int(0, 200));
    await held.processor.process.end();
    // What a dead process had already sent may still arrive.
    random.pick([held.drop, held.drop, held.pass])();
    await restart(held.processor);
  };

  async function killClickHouse(random: Random, downMs: number) {
    (await hold(random.pick([SPANS, SPANS, RESULTS]), 'request')).pass();
    await sleep(random.int(0, 25));
    await clickhouse.kill();
    await sleep(downMs);
    await clickhouse.restart();
  }

  return [
    {
      name: 'processor killed before its insert arrives',
      weight: 1,
      async inject() {
        const { processor, drop } = await hold(SPANS, 'request');
        // Time enough for a commit that did not wait for the insert.
        await sleep(500);
        await processor.process.end();
        drop();
        await restart(processor);
      },
    },
    { name: 'processor killed mid-insert', weight: 1, inject: killDuring([SPANS]) },
    { name: 'processor killed mid-close', weight: 2, inject: killDuring([RESULTS, RESULTS, ...BOOKKEEPING]) },
    { name: 'processor killed', weight: 1, inject: (random) => restart(random.pick(processors)) },
    { name: 'receiver killed', weight: 3, inject: (random) => restart(random.pick(receivers)) },
    {
      name: 'receiver stopped',
      weight: 1,
      async inject(random) {
        const receiver = random.pick(receivers);
        await terminate(receiver, bench);
        await restart(receiver);
      },
    },
    {
      name: 'processor joins and leaves',
      weight: 1,
      async inject(random) {
        const third = await startProcessor();
        await sleep(random.int(0, IDLE_MS));
        await terminate(third, bench);
      },
    },
    {
      name: 'processor frozen with stale rows',
      weight: 1,
      async inject() {
        const { processor, pass } = await hold(RESULTS, 'request');
        processor.process.signal('SIGSTOP');
        await sleep(GROUP_TIMEOUT_MS + IDLE_MS);
        // The other processor owns every partition by now. The old rows land after its newer ones.
        (await hold(RESULTS, 'reply')).pass();
        processor.process.signal('SIGCONT');
        pass();
      },
    },
    {
      name: 'insert applied, reply lost',
      weight: 5,
      inject: async (random) => (await hold(random.pick([SPANS, SPANS, RESULTS, ...BOOKKEEPING]), 'reply')).drop(),
    },
    { name: 'ClickHouse killed mid-insert', weight: 3, inject: (random) => killClickHouse(random, 0) },
    { name: 'ClickHouse down past the idle time', weight: 1, inject: (random) => killClickHouse(random, 2 * IDLE_MS) },
    {
      name: 'disk full',
      weight: 1,
      inject: (random) =>
        withFullDisk(clickhouse.database, async () => {
          (await hold(SPANS, 'failure')).pass();
          await sleep(random.int(0, IDLE_MS));
        }),
    },
  ];
}

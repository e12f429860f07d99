import { setTimeout as sleep } from 'node:timers/promises';
import { sessionsClosed } from '../../benchmarks/compare/spanfold-side.ts';
import { type Exporter, grpcExporter } from '../../benchmarks/harness/exporter.ts';
import { sendAll } from '../../benchmarks/harness/load.ts';
import { withCleanup } from '../../benchmarks/harness/scratch.ts';
import { runSpanfold } from '../../benchmarks/harness/spanfold.ts';
import { sum } from '../../benchmarks/harness/statistics.ts';
import type { Traffic } from '../../benchmarks/traffic/stream.ts';
import { Random } from '../../src/demo/tracing/random.ts';
import { cleanRun } from './clean-run.ts';
import { compareTables } from './compare.ts';
import { type Bench, type Fault, IDLE_MS, type Rig } from './rig.ts';
import { taggedTraffic } from './traffic.ts';

export interface ChaosPlan {
  rig(bench: Bench): Promise<Rig>;
  /** Fixes the traffic and the order and choices of the faults. What they interrupt also depends on timing. */
  seed: number;
  spans: number;
  /** At least this many. Without it, each kind once. */
  faults?: number;
  /** Leaves out the faults that it says no to. */
  wanted?(name: string): boolean;
  onFault?(name: string, seconds: number): void;
}

export type Outcome = Awaited<ReturnType<typeof runChaos>>;

const SENDERS = 64;
const TYPICAL_FAULT_SECONDS = 4;
const OVERTIME_SPANS = 2000;
/** The first list sets the pace. The others get this many faults for each of its own, since a broker is slow to start. */
const SIDE_LIST_SHARE = 0.25;

/** Sends traffic as a retrying exporter would while faults strike, then compares the tables with a clean run's. */
export function runChaos(plan: ChaosPlan) {
  const traffic = taggedTraffic(plan.seed, plan.spans);
  return withCleanup(async (defer) => {
    let slowestDrainSeconds = 0;
    const rig = await plan.rig({
      defer,
      refusals: () => exporter.retries(),
      onDrain(seconds) {
        slowestDrainSeconds = Math.max(slowestDrainSeconds, seconds);
      },
    });
    const exporter: Exporter = grpcExporter(rig.addresses);
    defer(exporter.close);

    const injected: Record<string, number> = {};
    const schedules = scheduleFaults(rig.faultLists, plan);
    const striking = schedules.map(async ({ faults, random, pauseMs }) => {
      for (const { name, inject } of faults) {
        await sleep(random.between(0, pauseMs));
        const began = performance.now();
        await inject(random).catch((error) => {
          throw new Error(`During "${name}": ${error.message}`, { cause: error });
        });
        injected[name] = (injected[name] ?? 0) + 1;
        plan.onFault?.(name, (performance.now() - began) / 1000);
      }
    });
    const seconds = (schedules[0]?.faults.length ?? 1) * TYPICAL_FAULT_SECONDS;
    const sent = await sendDuring(Promise.all(striking), exporter, traffic, seconds, plan.seed);

    // The processors' own sweeps must close everything. The flush after them only brings the daily tables up to date.
    const faulty = await rig.drained();
    await sleep(IDLE_MS);
    await sessionsClosed(faulty);
    await runSpanfold(rig.settings, 'flush');
    return {
      spans: sum(sent.map(({ spans }) => spans)),
      injected,
      retries: exporter.retries(),
      slowestDrainSeconds,
      problems: await rig.problems(),
      tables: await compareTables(await cleanRun(defer, sent), faulty),
    };
  });
}

/** Each kind once in its listed order, then kinds drawn by weight. */
function scheduleFaults(lists: Fault[][], { seed, faults = 0, wanted = () => true }: ChaosPlan) {
  const paced = faults / (1 + SIDE_LIST_SHARE * (lists.length - 1));
  return lists.map((all, list) => {
    const random = new Random(seed * lists.length + list);
    const kinds = all.filter(({ name }) => wanted(name));
    const share = list === 0 ? 1 : SIDE_LIST_SHARE;
    const weighted = kinds.map((kind): [number, Fault] => [kind.weight, kind]);
    const more = kinds.length > 0 ? Math.ceil(paced * share) - kinds.length : 0;
    const drawn = Array.from({ length: Math.max(more, 0) }, () => random.weighted(weighted));
    return { random, faults: [...kinds, ...drawn], pauseMs: list === 0 ? 1000 : 8000 };
  });
}

/**
 * Spreads the traffic over about `seconds`, and returns all that was sent. A request is repeated until it is acknowledged
 * and never after, which would hide a loss, so if the faults outlast the traffic, new sessions follow it.
 */
async function sendDuring(
  faults: Promise<unknown>,
  exporter: Exporter,
  traffic: Traffic,
  seconds: number,
  seed: number,
) {
  const sent = [traffic];
  let striking = true;
  function* requests() {
    yield* traffic.requests;
    while (striking) {
      const more = taggedTraffic(seed + sent.length * 2 ** 16, OVERTIME_SPANS);
      sent.push(more);
      yield* more.requests;
    }
  }
  const ended = faults.finally(() => {
    striking = false;
  });
  await Promise.all([ended, sendAll(exporter, requests(), { rate: traffic.spans / seconds, senders: SENDERS })]);
  return sent;
}

import { startClickHouse } from '../harness/clickhouse.ts';
import { grpcExporter } from '../harness/exporter.ts';
import { sendAll } from '../harness/load.ts';
import { cpuSeconds, peakMb, resetPeak, threadCpuSeconds } from '../harness/proc.ts';
import { withCleanup } from '../harness/scratch.ts';
import { quantile, sum } from '../harness/statistics.ts';
import { loadProse } from '../traffic/prose.ts';
import { encodeStream, type Traffic } from '../traffic/stream.ts';
import type { Workload } from '../traffic/workloads.ts';
import type { Broker, Expected, Side } from './side.ts';

export interface Requests {
  warmUp: Traffic;
  measured: Traffic;
}

export type Trial = Awaited<ReturnType<typeof runTrial>>;

/** The span time that the measured requests cover. */
const STREAM_MS = 3_600_000;
const WARM_UP_SHARE = 0.2;
const CONNECTIONS = 4;
const SENDERS = 32;

/** A broker that has run for hours compiles nothing more, and here its compilers would outweigh its work. */
const workSeconds = (pid: number) => cpuSeconds(pid) - threadCpuSeconds(pid, /^C[12] CompilerThre/);

export function prepareRequests({ player, spansPerRequest }: Workload, spans: number): Requests {
  const play = player(loadProse());
  // A stream that crossed midnight would fill two partitions of each table, and only at some times of day.
  const noon = new Date(Date.now() - 24 * 3_600_000).setUTCHours(12, 0, 0, 0);
  const from = new Date().getUTCHours() >= 14 ? noon + 24 * 3_600_000 : noon;
  const earlier = { from: from - STREAM_MS * WARM_UP_SHARE, to: from, spans: spans * WARM_UP_SHARE };
  return {
    warmUp: encodeStream({ play, spansPerRequest, seed: 1, ...earlier }),
    measured: encodeStream({ play, spansPerRequest, seed: 2, from, to: from + STREAM_MS, spans }),
  };
}

/**
 * One side on an empty ClickHouse and topic: a warm-up, then the measured requests, each until all its work is done.
 * With no `rate` it is sent all that it will take, and the clock stops when the spans are stored.
 */
export function runTrial(side: Side, broker: Broker, { warmUp, measured }: Requests, rate?: number) {
  return withCleanup(async (defer) => {
    defer(broker.topics.deleteAll);
    const clickhouse = await startClickHouse(defer);
    const speed = rate ? STREAM_MS / ((measured.spans / rate) * 1000) : 1;
    const pipeline = await side({ defer, broker, clickhouse, speed });
    const exporter = grpcExporter(Array(CONNECTIONS).fill(pipeline.address));
    defer(exporter.close);
    const sent: Expected = { spans: 0, sessions: 0, runs: 0 };

    async function play(traffic: Traffic) {
      const began = performance.now();
      const replyMs = await sendAll(exporter, traffic.requests, { rate, senders: SENDERS });
      const sendSeconds = (performance.now() - began) / 1000;
      for (const kind of ['spans', 'sessions', 'runs'] as const) sent[kind] += traffic[kind];
      await pipeline.stored(sent.spans);
      const storeSeconds = (performance.now() - began) / 1000;
      if (rate) await pipeline.finish();
      await clickhouse.mergesSettled();
      return { replyMs, sendSeconds, storeSeconds };
    }

    await play(warmUp);
    const pids = { ...pipeline.pids, broker: broker.cluster.pids()[0] ?? 0, clickhouse: clickhouse.pid() };
    const each = (measure: (pid: number, name: string) => number) =>
      Object.fromEntries(Object.entries(pids).map(([name, pid]) => [name, measure(pid, name)]));
    Object.values(pids).forEach(resetPeak);
    const before = each(workSeconds);
    const { replyMs, sendSeconds, storeSeconds } = await play(measured);
    const used = each((pid, name) => workSeconds(pid) - (before[name] ?? 0));
    const peak = each(peakMb);
    const bytes = await clickhouse.bytesByTable();
    const epilogue = rate ? await pipeline.epilogue() : undefined;

    for (const [kind, count] of Object.entries(await pipeline.rows())) {
      const expected = sent[kind as keyof Expected];
      if ((rate || kind === 'spans') && count !== expected) throw new Error(`${count} ${kind}, expected ${expected}`);
    }
    const cpu = { ...used, ...epilogue?.cpuSeconds };
    return {
      cpu: { ...cpu, total: sum(Object.values(cpu)) },
      peakMb: peak,
      diskBytesPerSpan: Object.fromEntries(Object.entries(bytes).map(([table, size]) => [table, size / sent.spans])),
      replyMs: { p50: quantile(replyMs, 0.5), p99: quantile(replyMs, 0.99) },
      sentPerSecond: measured.spans / sendSeconds,
      storedPerSecond: measured.spans / storeSeconds,
      retries: exporter.retries(),
      waves: epilogue?.waves,
    };
  });
}

import { startClickHouse } from '../harness/clickhouse.ts';
import { grpcExporter } from '../harness/exporter.ts';
import { sendAll } from '../harness/load.ts';
import { peakMb, residentMb } from '../harness/proc.ts';
import { withCleanup } from '../harness/scratch.ts';
import { rounded } from '../harness/statistics.ts';
import { encodeStream } from '../traffic/stream.ts';
import { identified, SDK_BATCH } from '../traffic/workloads.ts';
import type { Broker, Side } from './side.ts';

export type OpenSessions = Awaited<ReturnType<typeof measureOpenSessions>>;

/** The processor's memory while this many sessions, of one span each, wait for their idle time. */
export function measureOpenSessions(broker: Broker, side: Side, sessions: number) {
  const play = identified((recorder) => {
    recorder.span({ name: 'page.open' });
    return 0;
  });
  const to = Date.now();
  const traffic = encodeStream({
    play,
    seed: 3,
    spans: sessions,
    spansPerRequest: SDK_BATCH,
    from: to - 1_200_000,
    to,
  });

  return withCleanup(async (defer) => {
    defer(broker.topics.deleteAll);
    const clickhouse = await startClickHouse(defer);
    const pipeline = await side({ defer, broker, clickhouse, speed: 1 });
    const exporter = grpcExporter([pipeline.address]);
    defer(exporter.close);
    await sendAll(exporter, traffic.requests, { senders: 8 });
    await pipeline.stored(traffic.spans);
    await clickhouse.mergesSettled();
    const open = await clickhouse.number('SELECT count() FROM spanfold.open_sessions');
    if (open !== traffic.sessions) throw new Error(`${open} open sessions, expected ${traffic.sessions}`);
    const pid = pipeline.pids.processor ?? 0;
    return { sessions: open, processor_mb: rounded(residentMb(pid)), processor_peak_mb: rounded(peakMb(pid)) };
  });
}

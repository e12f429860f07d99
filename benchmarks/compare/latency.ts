import { rounded } from '../harness/statistics.ts';
import type { Broker, Side } from './side.ts';
import { type Requests, runTrial } from './trial.ts';

export type Latency = Awaited<ReturnType<typeof measureLatency>>;

/** Full load is the most that a side stores in a second. Replies are timed at half of that, while sessions close. */
export async function measureLatency(broker: Broker, side: Side, requests: Requests) {
  const full = await runTrial(side, broker, requests);
  const half = await runTrial(side, broker, requests, full.storedPerSecond / 2);
  return {
    full_load_spans_per_second: rounded(full.storedPerSecond),
    full_load_receiver_peak_mb: rounded(full.peakMb.receiver ?? Number.NaN),
    half_load_reply_p50_ms: rounded(half.replyMs.p50),
    half_load_reply_p99_ms: rounded(half.replyMs.p99),
  };
}

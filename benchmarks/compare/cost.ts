import { compress } from 'zstd-napi';
import { median, rounded, spread, sum } from '../harness/statistics.ts';
import type { Traffic } from '../traffic/stream.ts';
import type { Broker, Side } from './side.ts';
import { type Requests, runTrial, type Trial } from './trial.ts';

export type Cost = Awaited<ReturnType<typeof measureCost>>;

interface Plan {
  sides: Record<string, Side>;
  requests: Requests;
  rate: number;
  runs: number;
}

/** CPU, memory and disk of each side on one workload. The sides take turns at going first. */
export async function measureCost(broker: Broker, { sides, requests, rate, runs }: Plan) {
  const entries = Object.entries(sides).map(([name, side]) => ({ name, side, trials: [] as Trial[] }));
  for (let run = 1; run <= runs; run++) {
    for (const { name, side, trials } of run % 2 === 1 ? entries : entries.toReversed()) {
      const trial = await runTrial(side, broker, requests, rate);
      trials.push(trial);
      console.error(`  ${name}, run ${run} of ${runs}: ${trial.cpu.total.toFixed(1)} CPU seconds`);
    }
  }
  const { measured } = requests;
  const results = Object.fromEntries(entries.map(({ name, trials }) => [name, summarise(trials, measured)]));
  const { collector, spanfold } = results;
  const compressed = sum(measured.requests.map(({ body }) => compress(body, { compressionLevel: 1 }).length));
  return {
    spans: measured.spans,
    sessions: measured.sessions,
    bytes_per_span: rounded(measured.bytes / measured.spans),
    request_zstd_ratio: rounded(measured.bytes / compressed),
    offered_spans_per_second: rate,
    runs,
    collector_cpu_ratio: collector && spanfold && rounded(collector.cpu_us_per_span / spanfold.cpu_us_per_span),
    collector_disk_ratio:
      collector && spanfold && rounded(collector.disk_bytes_per_span / spanfold.disk_bytes_per_span),
    sides: results,
  };
}

function summarise(trials: Trial[], { spans, bytes }: Traffic) {
  const middle = (read: (trial: Trial) => number) => rounded(median(trials.map(read)));
  function byName<T>(read: (trial: Trial) => Record<string, number>, describe: (values: number[]) => T) {
    const names = new Set(trials.flatMap((trial) => Object.keys(read(trial))));
    return Object.fromEntries(
      [...names].map((name) => [name, describe(trials.map((trial) => read(trial)[name] ?? 0))]),
    );
  }
  return {
    cpu_seconds: byName((trial) => trial.cpu, spread),
    cpu_us_per_span: middle((trial) => (trial.cpu.total * 1e6) / spans),
    spans_per_cpu_second: middle((trial) => spans / trial.cpu.total),
    mb_per_cpu_second: middle((trial) => bytes / 1e6 / trial.cpu.total),
    peak_mb: byName((trial) => trial.peakMb, spread),
    disk_bytes_per_span: middle((trial) => sum(Object.values(trial.diskBytesPerSpan))),
    disk_bytes_per_span_by_table: byName(
      (trial) => trial.diskBytesPerSpan,
      (values) => rounded(median(values)),
    ),
    sent_spans_per_second: middle((trial) => trial.sentPerSecond),
    retries: sum(trials.map((trial) => trial.retries)),
    closing_waves: middle((trial) => trial.waves ?? 0),
  };
}

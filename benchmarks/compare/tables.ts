import { printTable } from '../harness/report.ts';
import { rounded, type spread } from '../harness/statistics.ts';
import type { Cost } from './cost.ts';
import type { Latency } from './latency.ts';

type Summary = Cost['sides'][string];

export function printCost(workload: string, cost: Cost): void {
  const sides = Object.values(cost.sides);
  const row = (label: string, read: (side: Summary) => string | number | undefined) => [label, ...sides.map(read)];
  const names = (read: (side: Summary) => object) => [...new Set(sides.flatMap((side) => Object.keys(read(side))))];
  const seconds = (cpu?: ReturnType<typeof spread>) =>
    cpu && `${cpu.median}${cost.runs > 1 ? ` (${cpu.min} to ${cpu.max})` : ''}`;
  const perSpan = (cpu?: ReturnType<typeof spread>) => cpu && rounded((cpu.median * 1e6) / cost.spans);
  const processes = names((side) => side.cpu_seconds).sort((a, b) => Number(a === 'total') - Number(b === 'total'));

  console.log(
    `${workload}: ${cost.spans} spans of ${cost.bytes_per_span} bytes in ${cost.sessions} sessions, ` +
      `offered at ${cost.offered_spans_per_second} a second; zstd shrinks a request ${cost.request_zstd_ratio} times\n`,
  );
  printTable(
    ['', ...Object.keys(cost.sides)],
    [
      ...processes.map((name) => row(`CPU seconds, ${name}`, (side) => seconds(side.cpu_seconds[name]))),
      ...processes.map((name) => row(`CPU µs a span, ${name}`, (side) => perSpan(side.cpu_seconds[name]))),
      row('Spans a CPU second', (side) => side.spans_per_cpu_second),
      row('MB a CPU second', (side) => side.mb_per_cpu_second),
      ...names((side) => side.peak_mb).map((name) => row(`Peak MB, ${name}`, (side) => side.peak_mb[name]?.median)),
      row('Disk bytes a span', (side) => side.disk_bytes_per_span),
      row('Spans sent a second', (side) => side.sent_spans_per_second),
      row('Waves of closing', (side) => side.closing_waves || undefined),
    ],
  );
  if (cost.collector_cpu_ratio) {
    console.log(
      `The Collector takes ${cost.collector_cpu_ratio}x the CPU and ${cost.collector_disk_ratio}x the disk.\n`,
    );
  }
}

export function printLatency(latency: Record<string, Latency>): void {
  printTable(
    ['', 'Full load, spans/s', 'Receiver peak MB', 'Half load, reply p50 ms', 'p99 ms'],
    Object.entries(latency).map(([name, figures]) => [name, ...Object.values(figures)]),
  );
}

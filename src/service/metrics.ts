import { setTimeout as sleep } from 'node:timers/promises';
import { AggregatorRegistry, Counter, Gauge, Registry } from 'prom-client';

const MEASURE_TIMEOUT_MS = 2000;

export type MetricValues = object[];
export type Metrics = ReturnType<typeof createMetrics>;

export function createMetrics() {
  const registry = new Registry();
  const counter = (name: string, help: string, ...labelNames: string[]) =>
    new Counter({ name: `spanfold_${name}_total`, help, labelNames, registers: [registry] });
  const gauge = (name: string, help: string, ...labelNames: string[]) =>
    new Gauge({
      name: `spanfold_${name}`,
      help,
      labelNames,
      registers: [registry],
      aggregator: name.endsWith('_seconds') ? 'max' : 'sum',
    });
  const measures = new Map<Gauge, () => number | Promise<number>>();
  const sources: (() => Promise<MetricValues[]>)[] = [];

  async function measure(): Promise<void> {
    const measured = Promise.allSettled([...measures].map(async ([target, read]) => target.set(await read())));
    await Promise.race([measured, sleep(MEASURE_TIMEOUT_MS, undefined, { ref: false })]);
  }
  const values = (): Promise<MetricValues> => measure().then(() => registry.getMetricsAsJSON());

  return {
    registry,
    /** Sets the gauge at each scrape. If that fails or is slow, it keeps its last value. */
    collectWith: (target: Gauge, read: () => number | Promise<number>) => void measures.set(target, read),
    /** Adds other processes' values to each scrape. */
    include: (source: () => Promise<MetricValues[]>) => void sources.push(source),
    values,
    async scrape(): Promise<string> {
      if (sources.length === 0) return measure().then(() => registry.metrics());
      const others = await Promise.all(sources.map((source) => source()));
      return AggregatorRegistry.aggregate([await values(), ...others.flat()]).metrics();
    },
    spansAccepted: counter('spans_accepted', 'Spans acknowledged to their senders.'),
    spansRefused: counter('spans_refused', 'Spans left out of a request that was otherwise accepted.'),
    requestsRefused: counter('requests_refused', 'Requests refused whole.', 'reason'),
    spansStored: counter('spans_stored', 'Spans inserted into ClickHouse, repeats included.'),
    recordsSetAside: counter('records_set_aside', 'Kafka records that were foreign or corrupt.'),
    insertFailures: counter('insert_failures', 'Inserts of spans that failed.'),
    sessionsClosed: counter('sessions_closed', 'Sessions analysed and written, corrections included.'),
    closingFailures: counter(
      'closing_failures',
      'Sweeps and refreshes of derived tables that failed and will be tried again.',
    ),
    openSessions: gauge('open_sessions', "Sessions of this process's partitions that wait for their idle time."),
    closingDelay: gauge(
      'closing_delay_seconds',
      'How far closing is behind the idle time, on the partition furthest behind.',
    ),
    consumerLag: gauge('consumer_lag_records', 'Kafka records not yet stored.', 'partition'),
    consumerLagSeconds: gauge(
      'consumer_lag_seconds',
      'The age of the last stored record, while more are waiting.',
      'partition',
    ),
    spansForwarded: counter('spans_forwarded', 'Spans that a forwarding target has taken.', 'target'),
    spansNotForwarded: counter('spans_not_forwarded', 'Spans that a target will never get.', 'target', 'reason'),
    forwardRetries: counter('forward_retries', 'Requests to a target that failed and are sent again.', 'target'),
    forwardLagSeconds: gauge('forward_lag_seconds', 'The age of the oldest span on its way to a target.', 'target'),
  };
}

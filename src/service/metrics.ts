import { setTimeout as sleep } from 'node:timers/promises';
import { Counter, Gauge, Registry } from 'prom-client';

const MEASURE_TIMEOUT_MS = 2000;

export type Metrics = ReturnType<typeof createMetrics>;

export function createMetrics() {
  const registry = new Registry();
  const counter = (name: string, help: string, ...labelNames: string[]) =>
    new Counter({ name: `spanfold_${name}_total`, help, labelNames, registers: [registry] });
  const gauge = (name: string, help: string, ...labelNames: string[]) =>
    new Gauge({ name: `spanfold_${name}`, help, labelNames, registers: [registry] });
  const measures = new Map<Gauge, () => number | Promise<number>>();
  return {
    registry,
    /** Sets the gauge at each scrape. If that fails or is slow, it keeps its last value. */
    collectWith: (target: Gauge, measure: () => number | Promise<number>) => void measures.set(target, measure),
    async scrape(): Promise<string> {
      const measured = Promise.allSettled([...measures].map(async ([target, measure]) => target.set(await measure())));
      await Promise.race([measured, sleep(MEASURE_TIMEOUT_MS, undefined, { ref: false })]);
      return registry.metrics();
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

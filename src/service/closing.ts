import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { Store } from '../clickhouse/store.ts';
import type { SpanWriter } from '../ingest/span-writer.ts';
import { Lane } from '../sessions/lanes.ts';
import { sweepIntervalOf } from '../sessions/settings.ts';
import type { ClosingData, ClosingOrder, ClosingReport } from './closing-thread.ts';
import type { Context } from './context.ts';
import { causeOf } from './log.ts';

/** Room for a whole batch of spans, so that they are dropped before the collector has to move them. */
const YOUNG_HEAP_MB = 96;
const THREAD = new URL('../../dist/service/closing-thread.js', import.meta.url);

/** For each lane that this process owns, the time up to which it has read that lane. */
export type LaneClocks = () => Promise<Map<number, number>>;

/** Closes idle sessions in waves until the returned function is called. A wave that is cut short is simply done again. */
export function startClosing(
  { settings, log, metrics }: Context,
  store: Store,
  writer: SpanWriter,
  clocks: LaneClocks,
): () => Promise<void> {
  const { idle, refreshInterval } = settings.session;
  const stopping = new AbortController();
  let thread: Worker | undefined;
  let lanes: number[] = [];
  let closedUntil = Date.now() - idle;
  let nextRefresh = 0;

  async function order(message: ClosingOrder): Promise<ClosingReport> {
    thread ??= new Worker(THREAD, {
      workerData: { connection: store.connection, settings } satisfies ClosingData,
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MB },
    })
      // A failure during a wave is reported by `once` below, and the next wave starts a new thread.
      .on('error', () => {
        thread = undefined;
      });
    thread.postMessage(message);
    return (await once(thread, 'message', { signal: stopping.signal }))[0];
  }

  async function wave(): Promise<void> {
    const horizons = [...(await clocks())].map(([lane, clock]) => ({ lane, until: writer.seal(lane, clock - idle) }));
    lanes = horizons.map(({ lane }) => lane);
    // One process is enough for the derived tables.
    const refresh = lanes.some((lane) => lane === 0 || lane === Lane.direct) && Date.now() >= nextRefresh;
    if (refresh) nextRefresh = Date.now() + Math.min(refreshInterval, idle);
    const report = await order({ horizons, refresh });
    if ('failure' in report) throw new Error(report.failure);
    metrics.sessionsClosed.inc(report.sessions);
    if (report.sessions > 0) log.info({ sessions: report.sessions }, 'closed idle sessions');
    closedUntil = Math.min(Date.now() - idle, ...horizons.map(({ until }) => until).filter((until) => until > 0));
  }

  async function run(): Promise<void> {
    while (!stopping.signal.aborted) {
      const pause = sleep(sweepIntervalOf(settings.session), undefined, { signal: stopping.signal }).catch(() => {});
      await wave().catch((error) => {
        if (stopping.signal.aborted) return;
        metrics.closingFailures.inc();
        log.warn({ cause: causeOf(error) }, 'could not close sessions; trying again');
      });
      await pause;
    }
  }

  metrics.collectWith(metrics.closingDelay, () => (Date.now() - idle - closedUntil) / 1000);
  metrics.collectWith(metrics.openSessions, async () => {
    const query = 'SELECT uniq(claim) AS open FROM open_arrivals WHERE lane IN {lanes:Array(Int32)}';
    return (await store.db.rows<{ open: number }>(query, { lanes }))[0]?.open ?? 0;
  });
  void run();
  return async () => {
    stopping.abort();
    await thread?.terminate();
  };
}

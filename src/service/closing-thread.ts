/** Sessions are closed on this thread, so that a large one delays no reply and no heartbeat. */
import { parentPort, workerData } from 'node:worker_threads';
import { type Connection, Database } from '../clickhouse/database.ts';
import type { Settings } from '../config/settings.ts';
import { refreshDerived } from '../derived/index.ts';
import { createCloser } from '../sessions/closer.ts';
import { type Horizon, sweep } from '../sessions/sweep.ts';
import { causeOf, createLog } from './log.ts';

export interface ClosingData {
  connection: Connection;
  settings: Settings;
}

export interface ClosingOrder {
  horizons: Horizon[];
  refresh: boolean;
}

export type ClosingReport = { sessions: number } | { failure: string };

const { connection, settings }: ClosingData = workerData;
// Nobody waits for these queries, and one thread does them in the least CPU time.
const db = new Database({ ...connection, settings: { ...connection.settings, max_threads: 1 } });
const closer = createCloser(db, settings, createLog(settings.logLevel));

async function carryOut({ horizons, refresh }: ClosingOrder): Promise<ClosingReport> {
  // The refresh comes first, or the next one would look at this sweep's fresh rows again. Neither waits on the other's fault.
  const [refreshed] = await Promise.allSettled([refresh && refreshDerived(db, settings)]);
  const sessions = await sweep(closer, horizons);
  if (refreshed.status === 'rejected') throw refreshed.reason;
  return { sessions };
}

parentPort?.on('message', async (order: ClosingOrder) => {
  parentPort?.postMessage(await carryOut(order).catch((error) => ({ failure: causeOf(error) })));
});

import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Settings } from '../config/settings.ts';
import { causeOf } from './log.ts';
import type { Metrics } from './metrics.ts';

const START_PATIENCE_MS = 60_000;
const UNREACHABLE =
  /ECONN|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|EHOSTUNREACH|timeout|socket hang up|Connection error|Closed connection|does not host|no leader|Replication-factor/i;

/** What the parts of a running service share. */
export interface Context {
  settings: Settings;
  log: Logger;
  metrics: Metrics;
  /** Parts stop in the reverse of the order in which they started. */
  onStop(stop: () => Promise<unknown>): void;
  /** `/readyz` fails while this throws. */
  readyWhen(name: string, check: () => unknown): void;
}

/** Connects to a server that may be starting at the same time as we are. Any other failure is final. */
export async function whenReachable<Connected>(
  name: string,
  log: Logger,
  connect: () => Promise<Connected>,
): Promise<Connected> {
  for (const deadline = Date.now() + START_PATIENCE_MS; ; await sleep(1000)) {
    try {
      return await connect();
    } catch (error) {
      if (!UNREACHABLE.test(causeOf(error)) || /certificate/i.test(causeOf(error)) || Date.now() > deadline)
        throw error;
      log.warn({ cause: causeOf(error) }, `waiting for ${name}`);
    }
  }
}

import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Context } from '../service/context.ts';
import { createGrpcSender } from './grpc-sender.ts';
import { createHttpSender } from './http-sender.ts';
import type { Parcel } from './parcels.ts';
import type { TargetSettings } from './settings.ts';

const FIRST_PAUSE_MS = 250;
/** Bounds what a target can ask for, so that one wrong header does not stop forwarding for days. */
const LONGEST_ASKED_PAUSE_MS = 600_000;
const LOG_INTERVAL_MS = 10_000;
const LONGEST_LOGGED_CAUSE = 300;

type DropReason = 'refused' | 'queue_full' | 'shutdown';

export interface Target {
  name: string;
  /** Tries until the target gives a final answer, and then resolves to true. False means that `giveUp` came first. */
  deliver(parcel: Parcel, giveUp: AbortSignal): Promise<boolean>;
  /** Counts and logs spans that the target will never get. */
  drop(spans: number, reason: DropReason, cause?: string): void;
  close(): void;
}

export function createTarget(name: string, target: TargetSettings, context: Context): Target {
  const { metrics, log } = context;
  const settings = context.settings.forwarding;
  const sender = (target.protocol === 'grpc' ? createGrpcSender : createHttpSender)(target, settings.timeout);
  const warn = createWarner(log.child({ target: name }));
  let droppedInAll = 0;
  // An alert on a counter's increase misses the first one unless the counter starts at zero.
  for (const reason of ['refused', 'queue_full']) metrics.spansNotForwarded.inc({ target: name, reason }, 0);

  function drop(spans: number, reason: DropReason, cause = ''): void {
    droppedInAll += spans;
    metrics.spansNotForwarded.inc({ target: name, reason }, spans);
    warn(`spans were not forwarded (${reason})`, cause, { spans, droppedInAll });
  }

  async function deliver({ request, spans }: Parcel, giveUp: AbortSignal): Promise<boolean> {
    for (
      let pause = Math.min(FIRST_PAUSE_MS, settings.longestPause);
      !giveUp.aborted;
      pause = Math.min(2 * pause, settings.longestPause)
    ) {
      const reply = await sender.send(request);
      if (reply.result !== 'retry') {
        const lost = reply.result === 'refused' ? spans : Math.max(0, Math.min(reply.rejectedSpans, spans));
        if (lost > 0) drop(lost, 'refused', reply.cause);
        metrics.spansForwarded.inc({ target: name }, spans - lost);
        return true;
      }
      metrics.forwardRetries.inc({ target: name });
      warn('forwarding failed and will be tried again', reply.cause);
      const asked = Math.min(reply.afterMs ?? 0, LONGEST_ASKED_PAUSE_MS);
      await sleep(Math.max(asked, pause * (0.5 + Math.random() / 2)), undefined, { signal: giveUp }).catch(() => {});
    }
    return false;
  }

  return { name, deliver, drop, close: sender.close };
}

/** Logs each message at most once in an interval. */
function createWarner(log: Logger) {
  const quietUntil = new Map<string, number>();
  return (message: string, cause: string, details = {}) => {
    if (Date.now() < (quietUntil.get(message) ?? 0)) return;
    quietUntil.set(message, Date.now() + LOG_INTERVAL_MS);
    log.warn({ ...details, cause: cause.slice(0, LONGEST_LOGGED_CAUSE) }, message);
  };
}

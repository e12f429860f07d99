import type { Logger } from 'pino';
import { MalformedInput } from '../bytes/byte-reader.ts';
import type { Metrics } from '../service/metrics.ts';
import type { Accept, AcceptedSpan, Encoding } from './accept.ts';
import { Refusal } from './refusal.ts';
import type { Receipt } from './replies.ts';

/** Under the 10 seconds after which SDKs give up, so that they hear "retry" in place of nothing. */
const STORE_DEADLINE_MS = 8000;
const LOG_INTERVAL_MS = 10_000;
/** What a waiting request holds beyond its body. */
const REQUEST_OVERHEAD_BYTES = 8192;

/** Resolves once the spans are safely stored. */
export type SpanSink = (spans: readonly AcceptedSpan[]) => Promise<void>;

export interface Intake {
  /** Throws when there is no room for another request, so that its body need not be read. */
  checkRoom(): void;
  /** Resolves once the request's spans are stored. Rejects only with a `Refusal`. */
  receive(body: Buffer, encoding: Encoding): Promise<Receipt>;
  /** Counts a refusal, and turns any other error into one. */
  refuse(error: unknown): Refusal;
}

interface IntakeOptions {
  accept: Accept;
  sink: SpanSink;
  maxPendingBytes: number;
  metrics: Metrics;
  log: Logger;
}

/** What gRPC and HTTP share: accept, store, and only then reply. */
export function createIntake({ accept, sink, maxPendingBytes, metrics, log }: IntakeOptions): Intake {
  let pendingBytes = 0;
  let nextLogTime = 0;

  function warn(details: object, message: string): void {
    if (Date.now() < nextLogTime) return;
    nextLogTime = Date.now() + LOG_INTERVAL_MS;
    log.warn(details, message);
  }

  function checkRoom(): void {
    if (pendingBytes >= maxPendingBytes) throw new Refusal('unavailable', 'too many spans are waiting to be stored');
  }

  function store(spans: readonly AcceptedSpan[], size: number): Promise<void> {
    pendingBytes += size;
    return new Promise((resolve, reject) => {
      const deadline = setTimeout(() => reject(new Error('the store did not answer in time')), STORE_DEADLINE_MS);
      Promise.resolve(spans)
        .then(sink)
        .then(resolve, reject)
        .finally(() => {
          // A request that timed out still holds its memory until the write ends.
          pendingBytes -= size;
          clearTimeout(deadline);
        });
    });
  }

  return {
    checkRoom,
    async receive(body, encoding) {
      checkRoom();
      const { spans, rejected, cause } = accept(body, encoding);
      if (spans.length > 0) await store(spans, body.length + REQUEST_OVERHEAD_BYTES);
      metrics.spansAccepted.inc(spans.length);
      if (rejected > 0) {
        metrics.spansRefused.inc(rejected);
        warn({ rejected, cause }, 'spans were rejected');
      }
      return { rejected, cause };
    },
    refuse(error) {
      const refusal = toRefusal(error);
      metrics.requestsRefused.inc({ reason: refusal.kind });
      warn({ reason: refusal.kind, cause: (error as Error).message }, 'a request was refused');
      return refusal;
    },
  };
}

function toRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof MalformedInput) return new Refusal('malformed', error.message);
  return new Refusal('unavailable', 'the spans could not be stored; try again');
}

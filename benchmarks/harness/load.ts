import { setTimeout as sleep } from 'node:timers/promises';
import type { Request } from '../traffic/stream.ts';
import type { Exporter } from './exporter.ts';

export interface Load {
  /** Spans a second. Without it, each sender goes on as soon as it has its reply. */
  rate?: number;
  senders: number;
}

/**
 * Sends every request, and returns the milliseconds that each reply took. At a set rate these run from when the
 * request was due, so a stall counts against every request that it delays.
 */
export async function sendAll(exporter: Pick<Exporter, 'send'>, requests: Iterable<Request>, load: Load) {
  const queue = requests[Symbol.iterator]();
  const began = performance.now();
  const replyMs: number[] = [];
  let taken = 0;

  async function sender() {
    for (let next = queue.next(); !next.done; next = queue.next()) {
      const due = load.rate ? began + (taken / load.rate) * 1000 : performance.now();
      taken += next.value.spans;
      const early = due - performance.now();
      if (early > 0) await sleep(early);
      const from = Math.min(due, performance.now());
      await exporter.send(next.value.body);
      replyMs.push(performance.now() - from);
    }
  }
  await Promise.all(Array.from({ length: load.senders }, sender));
  return replyMs;
}

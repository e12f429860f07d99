import { setTimeout as sleep } from 'node:timers/promises';
import { joinParcels, type Parcel } from './parcels.ts';
import type { Target } from './target.ts';

/** What a waiting parcel holds beyond its bytes. */
const PARCEL_OVERHEAD_BYTES = 512;
const DRAIN_MS = 3000;

interface Waiting {
  parcel: Parcel;
  sinceMs: number;
  delivered(): void;
}

/** The parcels that wait for one target. One request is in flight at a time, and holds what has gathered meanwhile. */
export class Outbox {
  heldBytes = 0;
  private readonly target: Target;
  private readonly requestBytes: number;
  private readonly waiting: Waiting[] = [];
  private readonly giveUp = new AbortController();
  private sending: Promise<void> | undefined;

  constructor(target: Target, requestBytes: number) {
    this.target = target;
    this.requestBytes = requestBytes;
  }

  /** Resolves when the target has given its final answer, and never if the outbox is closed before that. */
  add(parcel: Parcel, sinceMs: number): Promise<void> {
    return new Promise((delivered) => {
      this.heldBytes += parcel.request.length + PARCEL_OVERHEAD_BYTES;
      this.waiting.push({ parcel, sinceMs, delivered });
      this.sending ??= this.sendAll();
    });
  }

  /** Since when the oldest parcel has waited. */
  oldestMs(): number | undefined {
    return this.waiting[0]?.sinceMs;
  }

  /** Gives the target a few seconds more, and returns the number of spans that it has not taken by then. */
  async close(): Promise<number> {
    await Promise.race([this.sending, sleep(DRAIN_MS, undefined, { ref: false })]);
    this.giveUp.abort();
    this.target.close();
    return this.waiting.reduce((total, { parcel }) => total + parcel.spans, 0);
  }

  private async sendAll(): Promise<void> {
    while (this.waiting.length > 0) {
      const count = this.countForOneRequest();
      const joined = joinParcels(this.waiting.slice(0, count).map(({ parcel }) => parcel));
      if (!(await this.target.deliver(joined, this.giveUp.signal))) return;
      this.heldBytes -= joined.request.length + count * PARCEL_OVERHEAD_BYTES;
      for (const { delivered } of this.waiting.splice(0, count)) delivered();
    }
    this.sending = undefined;
  }

  private countForOneRequest(): number {
    let size = 0;
    const beyond = this.waiting.findIndex(({ parcel }, index) => {
      size += parcel.request.length;
      return index > 0 && size > this.requestBytes;
    });
    return beyond === -1 ? this.waiting.length : beyond;
  }
}

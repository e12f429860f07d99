import { ByteReader } from '../bytes/byte-reader.ts';
import { type Database, valueTable } from '../clickhouse/database.ts';
import { addTo } from '../collections/group-by.ts';
import { BUCKET_MS, DAY_MS } from './claim.ts';
import type { Slot } from './stored-spans.ts';

/** Some spans of a trace were stored in this slot. */
export interface TraceClaim extends Slot {
  rank: number;
  lane: number;
  at: number;
  /** When it was inserted. Behind a backlog that is long after `at`. */
  written: number;
}

/** Traces to look for, and when they were seen. Spans within a day of that, in span time or by arrival, are found. */
export class TraceSearch {
  readonly traceIds = new Set<string>();
  private readonly days = new Set<number>();

  add(traceId: string, bucket: number, at = 0): void {
    this.traceIds.add(traceId);
    this.near(bucket * BUCKET_MS);
    this.near(at);
  }

  near(timeMs: number): void {
    this.days.add(Math.floor(timeMs / DAY_MS));
  }

  /** A condition on the partitions of `trace_claims`. Day 0 holds what arrived long after or before its time. */
  get partitions(): string {
    return `day IN (${[...new Set([0, ...[...this.days].flatMap((day) => [Math.max(day - 1, 0), day, day + 1])])].join()})`;
  }

  async run(db: Database): Promise<Map<string, TraceClaim[]>> {
    const claims = new Map<string, TraceClaim[]>();
    if (this.traceIds.size === 0) return claims;
    const reader = new ByteReader(
      await db.rowBinary(`
        SELECT trace, claim, bucket, rank, lane, at, written FROM trace_claims
        WHERE ${this.partitions} AND trace IN (SELECT toFixedString(unhex(id), 16) FROM (${valueTable('id String', this.traceIds)}))`),
    );
    while (reader.position < reader.bytes.length) {
      addTo(claims, reader.hex(16), {
        claim: reader.uint64(),
        bucket: reader.uint32(),
        rank: reader.varint(),
        lane: reader.uint32() | 0,
        at: reader.uint64(),
        written: reader.uint64(),
      });
    }
    return claims;
  }
}

export const topRank = (claims: readonly TraceClaim[]): number =>
  claims.reduce((top, { rank }) => Math.max(top, rank), 0);

/**
 * Whether something inserted at `written` was surely readable before an arrival `at` could be swept.
 * Half the idle time is the allowance for slow inserts and for clocks that differ.
 */
export const precedesSweep = (written: number, at: number, idleMs: number): boolean => written < at + idleMs / 2;

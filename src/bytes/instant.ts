import type { Instant } from '../spans/raw-span.ts';
import type { ByteReader } from './byte-reader.ts';
import type { ByteWriter } from './byte-writer.ts';

export const NO_TIME: Instant = { ms: 0, nanos: 0 };

/** ClickHouse's times end soon after this, so anything later is read as no time at all. */
const LAST_MS = Date.UTC(2100, 0, 1);

/** Reads 64-bit nanoseconds in two halves, since a BigInt for each time would cost more than the rest of a small span. */
export function readInstant(reader: ByteReader): Instant {
  const low = reader.uint32();
  const high = reader.uint32();
  // 2^32 is 4294 * 10^6 + 967296.
  const rest = high * 967_296 + low;
  const restMs = Math.floor(rest / 1e6);
  const ms = high * 4294 + restMs;
  return ms > LAST_MS ? NO_TIME : { ms, nanos: rest - restMs * 1e6 };
}

export function writeInstant(writer: ByteWriter, { ms, nanos }: Instant): void {
  // 2^26 * 10^6 is 15625 * 2^32.
  const highMs = Math.floor(ms / 2 ** 26);
  const rest = (ms - highMs * 2 ** 26) * 1e6 + nanos;
  writer.uint32(rest >>> 0);
  writer.uint32(highMs * 15_625 + Math.floor(rest / 2 ** 32));
}

import type { ByteReader } from './byte-reader.ts';

const MAX_BYTES = 4 << 20;
/** Roughly what an entry costs beyond its key, so that tiny keys cannot fill the heap. */
const ENTRY_BYTES = 256;

interface Entry<Value> {
  key: DataView;
  value: Value;
}

/** Remembers what was made from a run of bytes, so a key or a name that every span repeats is decoded once. */
export class ByteCache<Value> {
  private readonly entries = new Map<number, Entry<Value>>();
  private readonly create: (bytes: Buffer) => Value;
  private size = 0;

  constructor(create: (bytes: Buffer) => Value) {
    this.create = create;
  }

  /** The value for the bytes from the reader's position up to `end`, where the reader is left. */
  read(reader: ByteReader, end: number): Value {
    const start = reader.position;
    reader.position = end;
    const hash = hashBytes(reader.view, start, end);
    const known = this.entries.get(hash);
    if (known !== undefined && equal(known.key, reader.view, start, end)) return known.value;
    return this.add(hash, Buffer.copyBytesFrom(reader.bytes, start, end - start));
  }

  private add(hash: number, bytes: Buffer): Value {
    const value = this.create(bytes);
    this.size += bytes.length + ENTRY_BYTES;
    if (this.size > MAX_BYTES) {
      this.entries.clear();
      this.size = 0;
    }
    this.entries.set(hash, { key: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), value });
    return value;
  }
}

/** 30 bits. Kafka partitions are chosen with it, so a change moves open sessions to other partitions. */
export function hashBytes(view: DataView, start: number, end: number): number {
  let hash = end - start;
  let at = start;
  for (; at + 4 <= end; at += 4) {
    hash = Math.imul(hash ^ view.getInt32(at, true), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  for (; at < end; at++) hash = Math.imul(hash ^ view.getUint8(at), 0x01000193);
  return Math.imul(hash ^ (hash >>> 16), 0x85ebca6b) >>> 2;
}

function equal(key: DataView, view: DataView, start: number, end: number): boolean {
  const length = end - start;
  if (key.byteLength !== length) return false;
  let at = 0;
  for (; at + 4 <= length; at += 4) if (key.getInt32(at, true) !== view.getInt32(start + at, true)) return false;
  for (; at < length; at++) if (key.getUint8(at) !== view.getUint8(start + at)) return false;
  return true;
}

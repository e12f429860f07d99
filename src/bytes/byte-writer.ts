import type { ByteReader } from './byte-reader.ts';

/** Below this many bytes, a loop beats a call into the runtime. */
const SHORT = 64;

/** A growing buffer for protobuf and for ClickHouse's binary formats. Numbers are little-endian. */
export class ByteWriter {
  bytes: Buffer;
  length = 0;
  private view: DataView;

  constructor(capacity = 1024) {
    this.bytes = Buffer.allocUnsafe(capacity);
    this.view = new DataView(this.bytes.buffer, this.bytes.byteOffset, capacity);
  }

  /** What was written, not copied. */
  written(): Buffer {
    return this.bytes.subarray(0, this.length);
  }

  byte(value: number): void {
    this.reserve(1);
    this.bytes[this.length++] = value;
  }

  uint32(value: number): void {
    this.reserve(4);
    this.view.setUint32(this.length, value, true);
    this.length += 4;
  }

  /** For whole numbers from 0 to 2^53. */
  uint64(value: number): void {
    this.uint32(value >>> 0);
    this.uint32(Math.floor(value / 2 ** 32));
  }

  float64(value: number): void {
    this.reserve(8);
    this.view.setFloat64(this.length, value, true);
    this.length += 8;
  }

  /** For values below 2^32. */
  varint(value: number): void {
    this.reserve(5);
    let rest = value;
    for (; rest >= 0x80; rest >>>= 7) this.bytes[this.length++] = rest | 0x80;
    this.bytes[this.length++] = rest;
  }

  append(source: Uint8Array, start = 0, end = source.length): void {
    const count = end - start;
    this.reserve(count);
    const { bytes, length } = this;
    if (count < SHORT / 2) for (let at = 0; at < count; at++) bytes[length + at] = source[start + at] as number;
    else
      bytes.set(
        count === source.length ? source : new Uint8Array(source.buffer, source.byteOffset + start, count),
        length,
      );
    this.length += count;
  }

  /** Copies from the reader's position up to `end`, and moves the reader there. */
  appendFrom(reader: ByteReader, end: number): void {
    let from = reader.position;
    reader.position = end;
    if (end - from < SHORT * 2) {
      this.reserve(end - from);
      for (; from + 4 <= end; from += 4, this.length += 4)
        this.view.setInt32(this.length, reader.view.getInt32(from, true), true);
    }
    this.append(reader.bytes, from, end);
  }

  /** Bytes after their length. */
  content(source: Uint8Array, start = 0, end = source.length): void {
    this.varint(end - start);
    this.append(source, start, end);
  }

  /** The bytes that lower-case hex digits spell. */
  hex(digits: string): void {
    const nibble = (code: number) => (code & 15) + (code >> 6) * 9;
    for (let at = 0; at < digits.length; at += 2) {
      this.byte((nibble(digits.charCodeAt(at)) << 4) | nibble(digits.charCodeAt(at + 1)));
    }
  }

  /** UTF-8, with U+FFFD for half a surrogate pair. */
  rawText(text: string): void {
    this.reserve(text.length * 3);
    if (text.length >= SHORT || !this.tryAscii(text)) this.length += this.bytes.write(text, this.length);
  }

  /** UTF-8 after its length. */
  text(text: string): void {
    const start = this.open(text.length);
    this.rawText(text);
    this.close(start, text.length);
  }

  /** Begins content whose length is not yet known. A good guess saves moving it when it is closed. */
  open(guess = 0): number {
    this.varint(guess);
    return this.length;
  }

  /** Puts the length of what was written since `open` in front of it. */
  close(start: number, guess = 0): void {
    const size = this.length - start;
    const prefix = start - varintSize(guess);
    const shift = varintSize(size) - varintSize(guess);
    this.reserve(10);
    if (shift !== 0) this.bytes.copyWithin(start + shift, start, this.length);
    this.length = prefix;
    this.varint(size);
    this.length += size;
  }

  private tryAscii(text: string): boolean {
    const { bytes, length } = this;
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code >= 0x80) return false;
      bytes[length + at] = code;
    }
    this.length += text.length;
    return true;
  }

  private reserve(count: number): void {
    if (this.length + count > this.bytes.length) this.grow(this.length + count);
  }

  private grow(needed: number): void {
    const larger = Buffer.allocUnsafe(Math.max(needed, this.bytes.length * 2));
    this.bytes.copy(larger, 0, 0, this.length);
    this.bytes = larger;
    this.view = new DataView(larger.buffer, larger.byteOffset, larger.length);
  }
}

export function varintSize(value: number): number {
  return value < 0x80 ? 1 : Math.ceil((32 - Math.clz32(value)) / 7);
}

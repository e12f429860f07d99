/** The bytes are not what their format requires. Sending them again cannot help. */
export class MalformedInput extends Error {}

export const WireType = { varint: 0, fixed64: 1, delimited: 2, fixed32: 5 } as const;

/** A cursor over protobuf or RowBinary bytes; the two share their varints and length prefixes. */
export class ByteReader {
  readonly bytes: Buffer;
  readonly view: DataView;
  position = 0;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** Exact up to 2^53. */
  varint(): number {
    const first = this.bytes[this.position] as number;
    if (!(first < 0x80)) return this.longVarint();
    this.position++;
    return first;
  }

  /** A signed 64-bit varint with every digit. */
  int64Text(): string {
    const start = this.position;
    const value = this.varint();
    if (value <= Number.MAX_SAFE_INTEGER) return String(value);
    let exact = 0n;
    for (let at = this.position - 1; at >= start; at--)
      exact = (exact << 7n) | BigInt((this.bytes[at] as number) & 0x7f);
    return String(BigInt.asIntN(64, exact));
  }

  /** Reads a length prefix and returns where its content ends, which must not be past `limit`. */
  contentEnd(limit: number): number {
    const length = this.varint();
    if (this.position + length > limit) throw this.malformed('a field is longer than the message that holds it');
    return this.position + length;
  }

  /** Steps over `length` bytes and returns where they start. */
  take(length: number, limit = this.bytes.length): number {
    if (this.position + length > limit) throw this.malformed('the data ends inside a field');
    this.position += length;
    return this.position - length;
  }

  text(limit = this.bytes.length, encoding: 'utf8' | 'latin1' | 'hex' | 'base64' = 'utf8'): string {
    const end = this.contentEnd(limit);
    const start = this.position;
    this.position = end;
    return start === end ? '' : this.bytes.toString(encoding, start, end);
  }

  /** Length-prefixed bytes, not copied. */
  content(limit = this.bytes.length): Buffer {
    const end = this.contentEnd(limit);
    return this.bytes.subarray(this.take(end - this.position), end);
  }

  /** The next `length` bytes as hex digits. */
  hex(length: number): string {
    return this.bytes.toString('hex', this.take(length), this.position);
  }

  uint32(): number {
    return this.view.getUint32(this.take(4), true);
  }

  /** Exact up to 2^53. */
  uint64(): number {
    return this.uint32() + this.uint32() * 2 ** 32;
  }

  /** Steps over the value of the protobuf field whose tag was just read. */
  skip(tag: number, limit: number): void {
    const wireType = tag & 7;
    if (tag < 8) throw this.malformed('a field has the number 0');
    if (wireType === WireType.delimited) this.position = this.contentEnd(limit);
    else if (wireType === WireType.fixed64) this.take(8, limit);
    else if (wireType === WireType.fixed32) this.take(4, limit);
    else if (wireType !== WireType.varint) throw this.malformed(`wire type ${wireType} is not part of OTLP`);
    else {
      this.varint();
      this.take(0, limit);
    }
  }

  private longVarint(): number {
    let value = 0;
    for (let scale = 1; scale < 2 ** 70; scale *= 128) {
      const byte = this.bytes[this.position++];
      if (byte === undefined) throw this.malformed('the data ends inside a number');
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value < 2 ** 30 ? value | 0 : value;
    }
    throw this.malformed('a number is longer than 10 bytes');
  }

  private malformed(cause: string): MalformedInput {
    return new MalformedInput(`invalid protobuf at byte ${Math.min(this.position, this.bytes.length)}: ${cause}`);
  }
}

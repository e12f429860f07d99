/** Reads a stream of chunks by the byte count. */
export class ChunkReader {
  /** How many bytes have been taken. */
  offset = 0;
  private readonly source: AsyncIterator<Buffer>;
  private buffered: Buffer = Buffer.alloc(0);

  constructor(source: AsyncIterable<Buffer>) {
    this.source = source[Symbol.asyncIterator]();
  }

  /** The next `count` bytes, or fewer at the end, without taking them. */
  async peek(count: number): Promise<Buffer> {
    const chunks = [this.buffered];
    for (let size = this.buffered.length; size < count; ) {
      const { done, value } = await this.source.next();
      if (done) break;
      chunks.push(value);
      size += value.length;
    }
    if (chunks.length > 1) this.buffered = Buffer.concat(chunks);
    return this.buffered.subarray(0, count);
  }

  async take(count: number): Promise<Buffer> {
    const bytes = await this.peek(count);
    this.buffered = this.buffered.subarray(bytes.length);
    this.offset += bytes.length;
    return bytes;
  }

  async *rest(): AsyncGenerator<Buffer> {
    while ((await this.peek(1)).length > 0) yield await this.take(this.buffered.length);
  }
}

import kafkajs from 'kafkajs';
import { Decompressor } from 'zstd-napi';
import binding from 'zstd-napi/binding.js';
import { ByteReader } from '../bytes/byte-reader.ts';
import { ByteWriter, varintSize } from '../bytes/byte-writer.ts';

/** Marks a record as a redacted OTLP request from a receiver of ours, and gives the version of that format. */
export const FORMAT_HEADER = { name: 'spanfold-format', value: '1' };

const LEVEL = 1;
/** A record's attributes, time delta and offset delta, all 0, and the length -1 of its absent key. */
const RECORD_START = Buffer.of(0, 0, 0, 1);

const compressor = new binding.CCtx();
const decompressor = new Decompressor();
const record = new ByteWriter();
let packed = Buffer.alloc(0);

/** Kafka's varints are zigzag-encoded, which doubles a length. */
function writeSized(writer: ByteWriter, bytes: Uint8Array): void {
  writer.varint(bytes.length * 2);
  writer.append(bytes);
}

const headers = new ByteWriter();
headers.varint(1 * 2);
writeSized(headers, Buffer.from(FORMAT_HEADER.name));
writeSized(headers, Buffer.from(FORMAT_HEADER.value));

/**
 * The compressed contents of a batch whose one record has this value, to be sent as a message's value.
 * kafkajs would copy the value into three new buffers before compressing it, a fifth of a receiver's work.
 */
export function packRecord(value: Buffer): Buffer {
  record.length = 0;
  record.varint((RECORD_START.length + varintSize(value.length * 2) + value.length + headers.length) * 2);
  record.append(RECORD_START);
  writeSized(record, value);
  record.append(headers.written());
  const bound = binding.compressBound(record.length);
  if (packed.length < bound) packed = Buffer.allocUnsafe(bound * 2);
  return Buffer.from(packed.subarray(0, compressor.compress(packed, record.written(), LEVEL)));
}

/** What `packRecord` made, out of the record that kafkajs put around it. */
function unwrap(wrapped: Buffer): Buffer {
  const reader = new ByteReader(wrapped);
  // Its length, attributes, time delta, offset delta and key.
  for (let field = 0; field < 5; field++) reader.varint();
  return wrapped.subarray(reader.take(reader.varint() / 2), reader.position);
}

kafkajs.CompressionCodecs[kafkajs.CompressionTypes.ZSTD] = () => ({
  compress: (encoder: { buffer: Buffer }) => unwrap(encoder.buffer),
  decompress: (bytes: Buffer) => decompressor.decompress(bytes),
});

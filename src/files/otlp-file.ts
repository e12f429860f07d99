import { pipeline, Readable, type Transform } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { DecompressStream } from 'zstd-napi';
import { ByteReader } from '../bytes/byte-reader.ts';
import { REQUEST } from '../otlp/tags.ts';
import type { Encoding } from '../receiver/accept.ts';
import { ChunkReader } from './chunk-reader.ts';
import { jsonDocuments } from './json-documents.ts';

const HEAD_BYTES = 512;
const COMPRESSIONS: [magic: string, create: () => Transform][] = [
  ['1f8b', () => createGunzip({ chunkSize: 1 << 20 })],
  ['28b52ffd', () => new DecompressStream()],
];

/** A request, or why a part of the file is none. `where` is a line or a byte offset. */
export type FileEntry = { where: string } & ({ body: Buffer; encoding: Encoding } | { problem: string });

/** The requests in an OTLP file. A fault that hides the rest of the file is its last entry. */
export async function* readOtlpFile(chunks: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<FileEntry> {
  try {
    yield* readContent(new ChunkReader(chunks), maxBytes);
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    yield { where: '', problem: code?.startsWith('Z_') ? `invalid gzip: ${message}` : message };
  }
}

async function* readContent(file: ChunkReader, maxBytes: number, layers = 0): AsyncGenerator<FileEntry> {
  const head = await file.peek(HEAD_BYTES);
  const start = head.toString('hex', 0, 4);
  const decompress = COMPRESSIONS.find(([magic]) => start.startsWith(magic))?.[1];
  if (decompress && layers < 2) {
    yield* readContent(
      new ChunkReader(pipeline(Readable.from(file.rest()), decompress(), () => {})),
      maxBytes,
      layers + 1,
    );
  } else if (/^(fffe|feff|7b00|007b0022)/.test(start)) throw new Error('the file is UTF-16: save it as UTF-8');
  else if (!head.some((byte) => byte < 0x20 && !'\t\r\n'.includes(String.fromCharCode(byte))))
    yield* readJson(file, maxBytes);
  else if (head[0] === REQUEST.resourceSpans) yield* readProtobuf(file, maxBytes);
  else if ((head[0] as number) < 8) yield* readFramed(file, maxBytes, layers);
  else throw new Error('the file is not OTLP as JSON or protobuf, plain or gzipped');
}

async function* readJson(file: ChunkReader, maxBytes: number): AsyncGenerator<FileEntry> {
  for await (const document of jsonDocuments(file.rest(), maxBytes)) {
    const where = `line ${document.line}`;
    if ('problem' in document) yield { where, problem: document.problem };
    else if (document.body.includes('"resourceSpans"') || document.body.includes('"resource_spans"')) {
      yield { where, body: document.body, encoding: 'json' };
      // The Collector writes all three signals to one file.
    } else if (!/^\{\s*(\}|"resource_?(metrics|logs)")/i.test(document.body.toString('latin1', 0, HEAD_BYTES))) {
      yield { where, problem: 'the JSON object has no resourceSpans, so it is not OTLP' };
    }
  }
}

/** One request or several joined. Each of its resources is a request by itself, so the file may be of any size. */
async function* readProtobuf(file: ChunkReader, maxBytes: number): AsyncGenerator<FileEntry> {
  for (let head = await file.peek(11); head.length > 0; head = await file.peek(11)) {
    const reader = new ByteReader(head);
    const where = `byte ${file.offset}`;
    if (reader.varint() !== REQUEST.resourceSpans) throw new Error(`${where} does not start an OTLP message`);
    const size = reader.varint() + reader.position;
    yield { where, body: await takeMessage(file, size, maxBytes), encoding: 'protobuf' };
  }
}

/** As the Collector's file exporter writes protobuf, and anything compressed: each request after its length. */
async function* readFramed(file: ChunkReader, maxBytes: number, layers: number): AsyncGenerator<FileEntry> {
  if (layers > 2) throw new Error('the file is not OTLP');
  while ((await file.peek(1)).length > 0) {
    const where = `byte ${file.offset}`;
    const frame = await takeMessage(file, (await takeMessage(file, 4, maxBytes)).readUInt32BE(), maxBytes);
    for await (const entry of readContent(new ChunkReader(Readable.from([frame])), maxBytes, layers + 1))
      yield { ...entry, where };
  }
}

async function takeMessage(file: ChunkReader, size: number, maxBytes: number): Promise<Buffer> {
  const where = `the message at byte ${file.offset}`;
  if (size > maxBytes)
    throw new Error(`${where} is not OTLP, or is over the limit of ${maxBytes} bytes (limits.request_bytes)`);
  const message = await file.take(size);
  if (message.length < size) throw new Error(`the file ends inside ${where}`);
  return message;
}

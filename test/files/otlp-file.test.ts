import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compress } from 'zstd-napi';
import { readOtlpFile } from '../../src/files/otlp-file.ts';
import { receiverWith } from '../otlp/accepting.ts';
import { encode } from '../otlp/reference.ts';
import { request, span } from '../support/requests.ts';

const receive = receiverWith();
const requests = ['one', 'two', 'three'].map((name) => request(span(`t/${name}`, { with: { text: 'a "}" \\ {\n' } })));
const lines = requests.map((one) => JSON.stringify(one));
const pretty = (indent) => requests.map((one) => JSON.stringify(one, null, indent)).join('\n');

function framed(messages) {
  return Buffer.concat(
    messages.flatMap((message) => [Buffer.from(message.length.toString(16).padStart(8, '0'), 'hex'), message]),
  );
}

async function read(content, chunkBytes = 1 << 16, limit = 100_000) {
  const bytes = Buffer.from(content);
  const chunks = Array.from({ length: Math.ceil(bytes.length / chunkBytes) }, (_, index) =>
    bytes.subarray(index * chunkBytes, (index + 1) * chunkBytes),
  );
  const found = [];
  for await (const { where, problem, body, encoding } of readOtlpFile(Readable.from(chunks), limit)) {
    found.push(
      ...(problem
        ? [`${where}: ${problem}`]
        : receive(encoding === 'json' ? body.toString() : body).spans.map(({ name }) => name)),
    );
  }
  return found;
}

test.each([
  ['JSON Lines', lines.join('\n')],
  ['a byte-order mark, CRLF and blank lines', `\ufeff\r\n${lines.join('\r\n\r\n')}\r\n`],
  ['a blank first line', `\n${pretty(2)}`],
  ['pretty-printed JSON', pretty('\t')],
  ['JSON with line breaks and no indents', pretty(1).replace(/^ +/gm, '')],
  ['a JSON array', JSON.stringify(requests, null, 2)],
  ['joined files', lines.map((line) => `\ufeff${line}`).join('')],
  [
    "the Collector's file of all three signals",
    ['{"resourceLogs":[]}', ...lines, '{"resourceMetrics":[]}', '{}'].join('\n'),
  ],
  ['gzip', Buffer.concat(lines.map((line) => gzipSync(`${line}\n`)))],
  ['zstd', compress(Buffer.from(lines.join('\n')))],
  ['protobuf', Buffer.concat(requests.map(encode))],
  ['gzipped protobuf', gzipSync(Buffer.concat(requests.map(encode)))],
  ["the Collector's protobuf", framed(requests.map(encode))],
  ["the Collector's compressed JSON", framed(lines.map((line) => compress(Buffer.from(line))))],
])('reads %s, however it is cut into chunks', async (_, content) => {
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 700 }), async (chunkBytes) => {
      expect(await read(content, chunkBytes)).toEqual(['one', 'two', 'three']);
    }),
    { seed: 1, numRuns: 8, examples: [[1]] },
  );
});

test('a line cut at any point is named, and costs no other line', async () => {
  for (let length = 1; length < lines[1].length; length++) {
    const found = await read([lines[0], lines[1].slice(0, length), lines[2]].join('\n'), 97);
    expect(found).toEqual(['one', expect.stringMatching(/^line 2: /), 'three']);
  }
});

test.each([
  ['trace_id,name\n1,a\n', /^line 1: expected a JSON object/],
  ['\n{"data": [{"traceID": "1"}]}', /^line 2: .*no resourceSpans/],
  [lines[0].slice(0, -1), /^line 1: the file ends inside/],
  [Buffer.from(`\ufeff${lines[0]}`, 'utf16le'), /UTF-16/],
  [gzipSync(lines[0]).subarray(0, 30), /invalid gzip/],
  [encode(requests[0]).subarray(0, 50), /the file ends inside the message at byte 0/],
  [Buffer.from('PK\x03\x04zip'), /not OTLP/],
  [JSON.stringify({ resourceSpans: [], padding: 'x'.repeat(200_000) }), /^line 1: .*limits.request_bytes/],
])('says why it cannot read file %#', async (content, cause) => {
  expect(await read(content)).toEqual([expect.stringMatching(cause)]);
});

import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import type { Transform } from 'node:stream';
import { createGunzip, createInflate } from 'node:zlib';
import { DecompressStream } from 'zstd-napi';
import type { Guard } from '../access/guard.ts';
import type { Encoding } from './accept.ts';
import type { Intake } from './intake.ts';
import { missingKey, REFUSALS, RETRY_SECONDS, Refusal, wrongSignal } from './refusal.ts';
import { encodeReceipt, encodeRefusal } from './replies.ts';

const CONTENT_TYPES = { protobuf: 'application/x-protobuf', json: 'application/json' };
const ENCODINGS = new Map<string, Encoding>([
  [CONTENT_TYPES.protobuf, 'protobuf'],
  [CONTENT_TYPES.json, 'json'],
]);
const DECOMPRESSORS = new Map<string, () => Transform | undefined>([
  ['identity', () => undefined],
  ['gzip', () => createGunzip({ chunkSize: 1 << 17 })],
  ['deflate', () => createInflate({ chunkSize: 1 << 17 })],
  ['zstd', () => new DecompressStream()],
]);

/** OTLP over HTTP. */
export function handleOtlpHttp(intake: Intake, guard: Guard, maxRequestBytes: number): RequestListener {
  // Bodies on their way in may hold this much together, whatever the number of senders.
  const room = { bytes: 2 * maxRequestBytes };
  return async (request, response) => {
    const encoding = ENCODINGS.get(request.headers['content-type']?.split(';')[0]?.trim().toLowerCase() ?? '');
    try {
      if (answerBrowser(request, response, guard)) return;
      if (!guard.acceptsKey(request.headers.authorization)) throw missingKey();
      checkRoute(request, response);
      if (!encoding) throw new Refusal('wrongType', `Content-Type must be ${[...ENCODINGS.keys()].join(' or ')}`);
      intake.checkRoom();
      const receipt = await intake.receive(await readBody(request, maxRequestBytes, room), encoding);
      send(response, 200, encoding, encodeReceipt(receipt, encoding));
    } catch (error) {
      const refusal = intake.refuse(error);
      if (refusal.kind === 'unavailable') response.setHeader('retry-after', RETRY_SECONDS);
      if (refusal.kind === 'unauthenticated') response.setHeader('www-authenticate', 'Bearer');
      // A sender reads no reply until it has written its body, so the rest is read and thrown away.
      request.resume();
      send(response, REFUSALS[refusal.kind].http, encoding ?? 'json', encodeRefusal(refusal, encoding ?? 'json'));
    }
  };
}

/** Refuses pages from unlisted origins, and returns whether the request was a preflight, now answered. */
function answerBrowser(request: IncomingMessage, response: ServerResponse, guard: Guard): boolean {
  const { host, origin } = request.headers;
  const objection = guard.objectionToPage(host, origin);
  if (objection) throw new Refusal('forbidden', objection);
  if (origin === undefined) return false;
  response.setHeader('access-control-allow-origin', origin);
  response.setHeader('access-control-allow-credentials', 'true');
  response.setHeader('access-control-expose-headers', 'retry-after');
  response.setHeader('vary', 'origin');
  if (request.method !== 'OPTIONS') return false;
  response.writeHead(204, {
    'access-control-allow-methods': 'POST',
    'access-control-allow-headers': request.headers['access-control-request-headers'] ?? 'content-type',
    'access-control-max-age': '7200',
  });
  response.end();
  return true;
}

function checkRoute(request: IncomingMessage, response: ServerResponse): void {
  const path = request.url?.split('?')[0];
  if (path === '/v1/metrics') throw wrongSignal('metrics');
  if (path === '/v1/logs') throw wrongSignal('logs');
  if (path !== '/v1/traces') throw new Refusal('unknownPath', 'send traces to /v1/traces');
  if (request.method === 'POST') return;
  response.setHeader('allow', 'POST');
  throw new Refusal('wrongMethod', 'send traces with POST');
}

function readBody(request: IncomingMessage, limit: number, room: { bytes: number }): Promise<Buffer> {
  const tooLarge = () =>
    new Refusal(
      'tooLarge',
      `the request is over the limit of ${limit} bytes after decompression (limits.request_bytes)`,
    );
  if (Number(request.headers['content-length']) > limit) throw tooLarge();
  const compression = request.headers['content-encoding']?.toLowerCase() || 'identity';
  const createDecompressor = DECOMPRESSORS.get(compression);
  if (!createDecompressor) {
    throw new Refusal('malformed', `Content-Encoding must be one of ${[...DECOMPRESSORS.keys()].join(', ')}`);
  }
  const decompressor = createDecompressor();
  const body = decompressor ? request.pipe(decompressor) : request;
  let size = 0;
  return new Promise<Buffer>((resolve, reject) => {
    const chunks: Buffer[] = [];
    const fail = (error: Error) => {
      chunks.length = 0;
      request.unpipe().removeAllListeners('data');
      decompressor?.removeAllListeners('data').destroy();
      reject(error);
    };
    request.on('error', fail);
    decompressor?.on('error', (error) => fail(new Refusal('malformed', `invalid ${compression}: ${error.message}`)));
    body.on('end', () => resolve(Buffer.concat(chunks)));
    body.on('data', (chunk: Buffer) => {
      size += chunk.length;
      room.bytes -= chunk.length;
      if (size > limit) fail(tooLarge());
      else if (room.bytes < 0) fail(new Refusal('unavailable', 'too many large requests are arriving at once'));
      else chunks.push(chunk);
    });
  }).finally(() => {
    room.bytes += size;
  });
}

function send(response: ServerResponse, status: number, encoding: Encoding, body: Buffer): void {
  response.writeHead(status, { 'content-type': CONTENT_TYPES[encoding], 'content-length': body.length }).end(body);
}

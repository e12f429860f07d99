import http from 'node:http';
import https from 'node:https';
import { promisify } from 'node:util';
import { constants, gzip } from 'node:zlib';
import { accepted, decode, type Reply, readTlsFiles, type Sender } from './sender.ts';
import type { TargetSettings } from './settings.ts';

const RETRYABLE = new Set([429, 502, 503, 504]);
const LARGEST_RESPONSE = 4 << 20;

const compress = promisify(gzip);

export function createHttpSender(target: TargetSettings, timeoutMs: number): Sender {
  const url = new URL(target.url);
  if (!url.pathname.endsWith('/v1/traces')) url.pathname = `${url.pathname.replace(/\/$/, '')}/v1/traces`;
  const client = url.protocol === 'https:' ? https : http;
  const agent = new client.Agent({ keepAlive: true, ...readTlsFiles(target) });
  const isCompressed = target.compression === 'gzip';
  const headers = {
    ...target.headers,
    'content-type': 'application/x-protobuf',
    ...(isCompressed && { 'content-encoding': 'gzip' }),
  };

  async function post(request: Buffer): Promise<Reply> {
    const body = isCompressed ? await compress(request, { level: constants.Z_BEST_SPEED }) : request;
    const options = { method: 'POST', agent, headers, signal: AbortSignal.timeout(timeoutMs) };
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      client.request(url, options, resolve).on('error', reject).end(body);
    });
    return replyTo(response, await readBody(response));
  }

  return {
    send: (request) =>
      post(request).catch((error: Error) => ({ result: 'retry', cause: error.message, afterMs: undefined })),
    close: () => agent.destroy(),
  };
}

async function readBody(response: http.IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    size += chunk.length;
    if (size > LARGEST_RESPONSE) return Buffer.alloc(0);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function replyTo({ statusCode = 0, headers }: http.IncomingMessage, body: Buffer): Reply {
  if (statusCode >= 200 && statusCode < 300) return accepted(body);
  const cause = `HTTP ${statusCode} ${decode('Status', body).message ?? ''}`.trim();
  return RETRYABLE.has(statusCode)
    ? { result: 'retry', cause, afterMs: retryDelay(headers['retry-after']) }
    : { result: 'refused', cause };
}

/** `Retry-After` holds seconds or a date. */
function retryDelay(header = ''): number | undefined {
  const delay = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(delay) ? undefined : delay;
}

import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { gunzipSync } from 'node:zlib';
import { Metadata, Server, ServerCredentials } from '@grpc/grpc-js';
import { decodeRequest } from '../../src/otlp/decode.ts';

/** A request whose spans have these names, each with an email in an attribute. */
export function requestOf(names: string[], padding = '') {
  const attributes = [{ key: 'note', value: { stringValue: `from ann@example.com${padding}` } }];
  const spans = names.map((name, index) => {
    const id = (index + 1).toString(16);
    const time = `${Date.now()}000000`;
    return {
      traceId: id.padStart(32, '0'),
      spanId: id.padStart(16, '0'),
      name,
      attributes,
      startTimeUnixNano: time,
      endTimeUnixNano: time,
    };
  });
  const resource = { attributes: [{ key: 'service.name', value: { stringValue: 'shop' } }] };
  return { resourceSpans: [{ resource, scopeSpans: [{ spans }] }] };
}

export const numbered = (prefix: string, count: number) =>
  Array.from({ length: count }, (_, index) => `${prefix} ${index}`);

/**
 * An OTLP endpoint on loopback. Each request gets the next of `script`, or else `otherwise`: `'hang'`, a failure as
 * `{ status, headers }`, or a success as `{ body }`. Only successes add to `spans`.
 */
export async function startTarget(protocol: string, tls = undefined) {
  const target = {
    url: '',
    script: [],
    otherwise: {},
    requests: [],
    spans: [],
    names: () => target.spans.map(({ name }) => name),
    stop: undefined,
  };
  function answer(request: Buffer, headers: object) {
    const reply = target.script.shift() ?? target.otherwise;
    target.requests.push({ headers, body: request, time: Date.now() });
    if (reply !== 'hang' && !reply.status) for (const span of decodeRequest(request)) target.spans.push(span);
    return reply;
  }
  const { port, stop } = await (protocol === 'grpc' ? serveGrpc : serveHttp)(answer, tls);
  return Object.assign(target, { url: tls ? `https://localhost:${port}` : `http://127.0.0.1:${port}`, stop });
}

async function serveHttp(answer, tls) {
  async function handle(request, response) {
    const body = await buffer(request);
    const reply = answer(request.headers['content-encoding'] === 'gzip' ? gunzipSync(body) : body, {
      ...request.headers,
      path: request.url,
    });
    if (reply !== 'hang') response.writeHead(reply.status ?? 200, reply.headers).end(reply.body);
  }
  const server = tls ? https.createServer({ ...tls, requestCert: true }, handle) : http.createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { port: server.address().port, stop: () => server.close().closeAllConnections() };
}

async function serveGrpc(answer, tls) {
  const server = new Server();
  const asIs = (bytes: Buffer) => bytes;
  function handle(call, respond) {
    const reply = answer(call.request, call.metadata.getMap());
    if (reply === 'hang') return;
    const metadata = new Metadata();
    for (const [name, value] of Object.entries(reply.headers ?? {})) metadata.set(name, value);
    respond(reply.status ? { code: reply.status, details: 'scripted', metadata } : null, reply.body ?? Buffer.alloc(0));
  }
  server.register('/opentelemetry.proto.collector.trace.v1.TraceService/Export', handle, asIs, asIs, 'unary');
  const credentials = tls
    ? ServerCredentials.createSsl(tls.ca, [{ cert_chain: tls.cert, private_key: tls.key }], true)
    : ServerCredentials.createInsecure();
  const port = await promisify(server.bindAsync.bind(server))('127.0.0.1:0', credentials);
  return { port, stop: () => server.forceShutdown() };
}

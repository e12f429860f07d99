import { Readable } from 'node:stream';
import { deflateSync, gzipSync } from 'node:zlib';
import { compressionAlgorithms, status } from '@grpc/grpc-js';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
import { describe, expect, test, vi } from 'vitest';
import { compress } from 'zstd-napi';
import { decode, encode } from '../otlp/reference.ts';
import { request, span } from '../support/requests.ts';
import { listening } from './listening.ts';

const good = request(span('t/good'));
const mixed = request(span('t/good'), { ...span('t/bad'), spanId: '' });
const JSON_TYPE = { 'content-type': 'application/json; charset=utf-8' };
const bytesOf = async (response) => Buffer.from(await response.arrayBuffer());
const GZIP = { 'grpc.default_compression_algorithm': compressionAlgorithms.gzip };

describe('HTTP', () => {
  test('takes both encodings, chunked or compressed, and replies in kind', async () => {
    const { post, stored } = await listening();
    const json = await post(Readable.from(['\ufeff', JSON.stringify(good)]), JSON_TYPE);
    expect([json.status, json.headers.get('content-type'), await json.text()]).toEqual([200, 'application/json', '{}']);
    for (const [name, pack] of Object.entries({
      identity: Buffer.from,
      gzip: gzipSync,
      deflate: deflateSync,
      zstd: compress,
    })) {
      const response = await post(pack(encode(good)), { 'content-encoding': name });
      expect([response.status, response.headers.get('content-type'), await response.text()]).toEqual([
        200,
        'application/x-protobuf',
        '',
      ]);
    }
    expect([(await post('')).status, (await post('{}', JSON_TYPE)).status, stored.length]).toEqual([200, 200, 5]);
  });

  test('takes spans from the official protobuf exporter', async () => {
    const { urls, stored } = await listening();
    const exporter = new OTLPTraceExporter({ url: `${urls.http}/v1/traces`, compression: 'gzip' });
    const provider = new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
    provider.getTracer('test').startSpan('work').end();
    await provider.shutdown();
    expect(stored).toHaveLength(1);
  });

  test('reports a bad span as partial success', async () => {
    const { post, stored } = await listening();
    const partialSuccess = { rejectedSpans: '1', errorMessage: expect.stringContaining('span id') };
    expect(await (await post(JSON.stringify(mixed), JSON_TYPE)).json()).toEqual({ partialSuccess });
    expect(decode('Response', await bytesOf(await post(encode(mixed))))).toEqual({ partialSuccess });
    expect(stored).toHaveLength(2);
  });

  test.each([
    [400, /invalid protobuf/, 'not protobuf', {}],
    [400, /invalid JSON/, '{"resourceSpans": [', JSON_TYPE],
    [400, /resourceSpans must be an array/, '{"resourceSpans": 1}', JSON_TYPE],
    [400, /invalid gzip/, 'plain', { 'content-encoding': 'gzip' }],
    [400, /Content-Encoding/, '', { 'content-encoding': 'br' }],
    [413, /limits.request_bytes/, Buffer.alloc(200_000), {}],
    [413, /limits.request_bytes/, gzipSync(Buffer.alloc(50_000_000)), { 'content-encoding': 'gzip' }],
    [415, /Content-Type/, '', { 'content-type': 'text/plain' }],
    [404, /OTEL_METRICS_EXPORTER=none/, '', {}, '/v1/metrics'],
    [404, /OTEL_LOGS_EXPORTER=none/, '', {}, '/v1/logs'],
    [404, /\/v1\/traces/, '', {}, '/'],
  ])('answers %i with %s', async (code, cause, body, headers, path) => {
    const response = await (await listening({ limits: { requestBytes: 100_000 } })).post(body, headers, path);
    const isJson = response.headers.get('content-type') === 'application/json';
    const { message } = isJson ? await response.json() : decode('Status', await bytesOf(response));
    expect([response.status, message]).toEqual([code, expect.stringMatching(cause)]);
  });

  test('answers 405 to a GET', async () => {
    expect((await fetch(`${(await listening()).urls.http}/v1/traces`)).status).toBe(405);
  });
});

describe('gRPC', () => {
  test('takes gzip and requests over 4 MiB, and reports partial success', async () => {
    const { call, stored } = await listening();
    expect(
      (await call(encode(request(span('t/a', { with: { x: 'word '.repeat(1e6) } }))), { options: GZIP })).code,
    ).toBe(status.OK);
    expect(decode('Response', (await call(encode(mixed))).reply).partialSuccess.rejectedSpans).toBe('1');
    expect(stored).toHaveLength(2);
  });

  test('refuses what it cannot take with a status that is not retried', async () => {
    const { call } = await listening({ limits: { requestBytes: 100_000 } });
    expect(await call(Buffer.from('not protobuf'))).toMatchObject({
      code: status.INVALID_ARGUMENT,
      details: expect.stringContaining('invalid protobuf'),
    });
    for (const options of [{}, GZIP]) {
      expect(await call(Buffer.alloc(200_000), { options })).toMatchObject({
        code: status.RESOURCE_EXHAUSTED,
        details: expect.stringContaining('100000'),
      });
    }
    const path = '/opentelemetry.proto.collector.logs.v1.LogsService/Export';
    expect(await call(Buffer.alloc(0), { path })).toMatchObject({
      code: status.UNIMPLEMENTED,
      details: expect.stringContaining('OTEL_LOGS_EXPORTER'),
    });
  });
});

describe('the store', () => {
  test('being down gives a retryable status with a delay, and says nothing of its address', async () => {
    const { post, call } = await listening({}, () => Promise.reject(new Error('connect ECONNREFUSED 127.0.0.1:8123')));
    const response = await post(JSON.stringify(good), JSON_TYPE);
    expect([response.status, response.headers.get('retry-after'), await response.text()]).toEqual([
      503,
      '1',
      expect.not.stringContaining('8123'),
    ]);
    const { code, metadata } = await call(encode(good));
    const [detail] = decode('Status', metadata.get('grpc-status-details-bin')[0]).details;
    expect([code, detail.typeUrl, decode('RetryInfo', detail.value)]).toEqual([
      status.UNAVAILABLE,
      'type.googleapis.com/google.rpc.RetryInfo',
      { retryDelay: { seconds: '1' } },
    ]);
  });

  test('is waited for before the reply, and while too much waits, more is refused', async () => {
    const writes = [];
    const { post, call, stored } = await listening(
      { limits: { pendingBytes: 1 } },
      () => new Promise((done) => writes.push(done)),
    );
    const first = post(encode(good)).then((response) => [response.status, stored.length]);
    await vi.waitFor(() => expect(writes).toHaveLength(1), 10_000);
    expect([(await post(encode(good))).status, (await call(encode(good))).code]).toEqual([503, status.UNAVAILABLE]);
    writes[0]();
    expect(await first).toEqual([200, 1]);
  });
});

import http from 'node:http';
import https from 'node:https';
import { credentials, status } from '@grpc/grpc-js';
import { expect, onTestFinished, test } from 'vitest';
import { listenerOptions } from '../../src/access/listener.ts';
import { loadSettings } from '../../src/config/load.ts';
import { encode } from '../otlp/reference.ts';
import { listening } from '../receiver/listening.ts';
import { certificate } from '../support/certificates.ts';
import { request, span } from '../support/requests.ts';
import { postJson, product } from '../support/service.ts';

const body = encode(request(span('t/a')));

/** Unlike `fetch`, this can set Host and show a certificate. */
function statusOf(url, { headers = {}, method = 'POST', ...tls } = {}) {
  return new Promise((resolve) => {
    const options = { method, agent: false, headers: { 'content-type': 'application/x-protobuf', ...headers }, ...tls };
    const sent = (url.startsWith('https') ? https : http).request(url, options, (response) =>
      resolve(response.resume().statusCode),
    );
    sent.on('error', () => resolve('no connection')).end(method === 'POST' ? body : undefined);
  });
}

test('an ingest key is needed on both protocols, and a read key is none', async () => {
  const { post, call, stored } = await listening({ ingestKeys: 'old,new', readKeys: 'read' });
  for (const headers of [
    {},
    { authorization: 'Bearer read' },
    { authorization: 'Bearer ne' },
    { authorization: 'new' },
  ]) {
    expect([(await post(body, headers)).status, (await call(body, { headers })).code]).toEqual([
      401,
      status.UNAUTHENTICATED,
    ]);
  }
  const headers = { authorization: 'Bearer new' };
  expect([(await post(body, headers)).status, (await call(body, { headers })).code, stored.length]).toEqual([
    200,
    status.OK,
    2,
  ]);
});

test('a listener off loopback needs a key, unless the operator says otherwise or it shows only health', () => {
  const check = (purpose, environment) => () => {
    const settings = loadSettings({}, { SPANFOLD_WEB_LISTEN: '0.0.0.0:4319', ...environment });
    return listenerOptions(purpose, settings.web.listen, settings);
  };
  expect(check('ingest', { SPANFOLD_READ_KEYS: 'k' })).toThrow('SPANFOLD_INGEST_KEYS');
  expect(check('read', { SPANFOLD_INGEST_KEYS: 'k' })).toThrow('SPANFOLD_READ_KEYS');
  for (const allowed of [
    check('read', { SPANFOLD_READ_KEYS: 'k' }),
    check('read', { SPANFOLD_ALLOW_UNAUTHENTICATED: 'true' }),
    check('status'),
  ]) {
    expect(allowed).not.toThrow();
  }
});

test('only pages from listed origins may send, and their preflight needs no key', async () => {
  const origin = 'https://app.example';
  const { urls, post } = await listening({ allowedOrigins: origin, ingestKeys: 'k' });
  const asked = { origin, 'access-control-request-headers': 'authorization,content-type' };
  const preflight = await fetch(`${urls.http}/v1/traces`, { method: 'OPTIONS', headers: asked });
  expect([preflight.status, preflight.headers.get('access-control-allow-headers')]).toEqual([
    204,
    'authorization,content-type',
  ]);
  expect((await post(body, { origin, authorization: 'Bearer k' })).headers.get('access-control-allow-origin')).toBe(
    origin,
  );
  for (const other of ['https://other.example', 'null']) {
    expect((await post(body, { origin: other, authorization: 'Bearer k' })).status).toBe(403);
  }
});

test('a name that is merely pointed at loopback is refused', async () => {
  const { urls } = await listening({ allowedHosts: 'sidecar' });
  const as = (host) => statusOf(`${urls.http}/v1/traces`, { headers: { host, origin: `http://${host}` } });
  expect(await Promise.all(['rebound.example:4318', 'localhost:4318', 'sidecar:4318'].map(as))).toEqual([
    403, 200, 200,
  ]);
});

test('mutual TLS lets in only senders with a signed certificate', async () => {
  const { folder, close } = product();
  onTestFinished(close);
  const [server, client, stranger] = ['server', 'client', 'stranger'].map((name) => certificate(folder, name));
  const { urls, call } = await listening({
    tls: { certFile: server.certFile, keyFile: server.keyFile, clientCaFile: client.certFile },
  });
  const options = { 'grpc.ssl_target_name_override': 'localhost' };
  const attempt = async ({ cert, key }) => [
    await statusOf(`${urls.http}/v1/traces`, { ca: server.cert, cert, key }),
    (await call(body, { options, secured: credentials.createSsl(server.cert, key, cert) })).code,
  ];
  expect(await attempt(client)).toEqual([200, status.OK]);
  for (const refused of [stranger, {}]) expect(await attempt(refused)).toEqual(['no connection', status.UNAVAILABLE]);
});

test('pages need a read key and the same origin, health needs neither key, and no secret is logged', async () => {
  const secrets = {
    SPANFOLD_READ_KEYS: 'read-secret',
    SPANFOLD_INGEST_KEYS: 'ingest-secret',
    SPANFOLD_REDACTION_KEY: 'hash-secret',
  };
  const spanfold = product({ ...secrets, SPANFOLD_LOG_LEVEL: 'debug' });
  onTestFinished(spanfold.close);
  const service = await spanfold.start();
  const get = (path, headers) => statusOf(service.web + path, { method: 'GET', headers });
  const key = { authorization: 'Bearer read-secret' };
  expect(await Promise.all([get('/'), get('/mcp'), get('/', { authorization: 'Bearer ingest-secret' })])).toEqual([
    401, 401, 401,
  ]);
  expect(await Promise.all([get('/', key), get('/', { authorization: `Basic ${btoa('me:read-secret')}` })])).toEqual([
    200, 200,
  ]);
  expect(await get('/', { ...key, origin: 'https://other.example' })).toBe(403);
  expect(await Promise.all(['/healthz', '/readyz', '/metrics'].map((path) => get(path)))).toEqual([200, 200, 200]);
  expect((await postJson(service.http, {}, { authorization: 'Bearer wrong-secret' })).status).toBe(401);
  await service.stop();
  expect(service.log.join()).not.toContain('-secret');
});

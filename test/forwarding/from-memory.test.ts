import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { status } from '@grpc/grpc-js';
import { pino } from 'pino';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { loadSettings } from '../../src/config/load.ts';
import { withForwarding } from '../../src/forwarding/from-memory.ts';
import { Refusal } from '../../src/receiver/refusal.ts';
import { encodeReceipt, encodeRefusal } from '../../src/receiver/replies.ts';
import { acceptFor } from '../../src/service/assemble.ts';
import { createMetrics } from '../../src/service/metrics.ts';
import { numbered, requestOf, startTarget } from './targets.ts';

const eventually = (check) => vi.waitFor(check, { timeout: 20_000 });
const settingsWith = (targets: object, more = {}) =>
  loadSettings({}, { SPANFOLD_REDACTION_KEY: 'key', SPANFOLD_FORWARDING_TARGETS: JSON.stringify(targets), ...more });

function forwardTo(targets: object, more = {}, store = async () => {}) {
  const settings = settingsWith(targets, { SPANFOLD_FORWARDING_LONGEST_PAUSE: '20ms', ...more });
  const [stops, logged, metrics] = [[], [], createMetrics()];
  const log = pino({}, { write: (line) => logged.push(line) });
  const sink = withForwarding({ settings, metrics, log, onStop: (stop) => stops.push(stop) }, store);
  const accept = acceptFor(settings);
  const stop = () => Promise.all(stops.splice(0).map((each) => each()));
  onTestFinished(stop);
  async function counted(name: string, labels = {}) {
    const { values } = await metrics[name].get();
    return (
      values.find((value) => Object.entries(labels).every(([label, text]) => value.labels[label] === text))?.value ?? 0
    );
  }
  const send = (names, padding = '') =>
    sink(accept(Buffer.from(JSON.stringify(requestOf(names, padding))), 'json').spans);
  return { send, stop, counted, logged };
}

async function targetFor(protocol: string, tls = undefined) {
  const target = await startTarget(protocol, tls);
  onTestFinished(target.stop);
  return target;
}

const folder = mkdtempSync(join(tmpdir(), 'spanfold-forwarding-'));
afterAll(() => rmSync(folder, { recursive: true }));
const [cert_file, key_file] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
const certificate =
  'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost -addext subjectAltName=DNS:localhost';
execFileSync('openssl', [...certificate.split(' '), '-out', cert_file, '-keyout', key_file], { stdio: 'ignore' });

const retryInOneSecond = { 'grpc-status-details-bin': encodeRefusal(new Refusal('unavailable', 'busy'), 'protobuf') };
const PROTOCOLS = [
  {
    protocol: 'grpc',
    passing: [
      status.CANCELLED,
      status.DEADLINE_EXCEEDED,
      status.ABORTED,
      status.OUT_OF_RANGE,
      status.UNAVAILABLE,
      status.DATA_LOSS,
    ],
    final: [status.INVALID_ARGUMENT, status.UNAUTHENTICATED, status.RESOURCE_EXHAUSTED, status.INTERNAL],
    throttled: { status: status.RESOURCE_EXHAUSTED, headers: retryInOneSecond },
  },
  {
    protocol: 'http/protobuf',
    passing: [429, 502, 503, 504],
    final: [400, 401, 413, 500],
    throttled: { status: 429, headers: { 'retry-after': '1' } },
  },
];

describe.each(PROTOCOLS)('over $protocol', ({ protocol, passing, final, throttled }) => {
  test('a target gets the redacted spans with their resource, and its headers, over mutual TLS', async () => {
    const [cert, key] = [readFileSync(cert_file), readFileSync(key_file)];
    const target = await targetFor(protocol, { ca: cert, cert, key });
    const { send, counted } = forwardTo({
      other: { url: target.url, protocol, headers: { 'X-Team': 'search' }, ca_file: cert_file, cert_file, key_file },
    });
    await send(['a', 'b']);
    await eventually(async () => expect(await counted('spansForwarded')).toBe(2));
    expect(target.spans[0].attributes.get('note')).toMatch(/^from \[EMAIL_\w+\]$/);
    expect(target.spans[0].source.resource.get('service.name')).toBe('shop');
    expect(target.requests[0].headers).toMatchObject({ 'x-team': 'search' });
  });

  test('a certificate that is not trusted gets no spans', async () => {
    const [cert, key] = [readFileSync(cert_file), readFileSync(key_file)];
    const target = await targetFor(protocol, { ca: cert, cert, key });
    const { send, logged } = forwardTo({ other: { url: target.url, protocol, cert_file, key_file } });
    await send(['a']);
    await eventually(() => expect(logged.join()).toMatch(/self.signed certificate/));
    expect(target.requests).toEqual([]);
  });

  test('passing faults and a request that is never answered are tried again', async () => {
    const target = await targetFor(protocol);
    target.script = ['hang', ...passing.map((code) => ({ status: code }))];
    const { send, counted } = forwardTo(
      { other: { url: target.url, protocol } },
      { SPANFOLD_FORWARDING_TIMEOUT: '1s' },
    );
    await send(['a']);
    await eventually(() => expect(target.names()).toEqual(['a']));
    expect(await counted('forwardRetries')).toBeGreaterThan(passing.length);
  });

  test('the pause that a target asks for is kept', async () => {
    const target = await targetFor(protocol);
    target.script = [throttled];
    await forwardTo({ other: { url: target.url, protocol } }).send(['a']);
    await eventually(() => expect(target.names()).toEqual(['a']));
    expect(target.requests[1].time - target.requests[0].time).toBeGreaterThan(900);
  });

  test('a refusal and a partial success are final, counted and logged', async () => {
    const target = await targetFor(protocol);
    target.script = [
      ...final.map((code) => ({ status: code })),
      { body: encodeReceipt({ rejected: 1, cause: 'too old' }, 'protobuf') },
    ];
    const { send, counted, logged } = forwardTo({ other: { url: target.url, protocol } });
    for (let sent = 1; sent <= final.length + 1; sent++) {
      await send(['a', 'b', 'c']);
      await eventually(() => expect(target.requests).toHaveLength(sent));
    }
    await eventually(async () => expect(await counted('spansForwarded')).toBe(2));
    expect(await counted('spansNotForwarded', { reason: 'refused' })).toBe(3 * final.length + 1);
    expect(await counted('forwardRetries')).toBe(0);
    expect(logged).toEqual([expect.stringContaining('spans were not forwarded')]);
  });
});

test('over HTTP, the path is added once and the body is gzipped unless that is off', async () => {
  const target = await targetFor('http/protobuf');
  const protocol = 'http/protobuf';
  const { send } = forwardTo({
    a: { url: `${target.url}/otel/`, protocol },
    b: { url: `${target.url}/v1/traces`, protocol, compression: 'none' },
  });
  await send(['a']);
  await eventually(() => expect(target.requests).toHaveLength(2));
  const encodings = Object.fromEntries(
    target.requests.map(({ headers }) => [headers.path, headers['content-encoding']]),
  );
  expect(encodings).toStrictEqual({ '/otel/v1/traces': 'gzip', '/v1/traces': undefined });
});

test('a stuck target holds up neither senders nor other targets, and every span that it misses is counted', async () => {
  const [stuck, healthy] = [await targetFor('grpc'), await targetFor('grpc')];
  stuck.otherwise = 'hang';
  const { send, stop, counted } = forwardTo(
    { stuck: { url: stuck.url }, healthy: { url: healthy.url } },
    { SPANFOLD_FORWARDING_QUEUE_BYTES: '50000' },
  );
  for (let sent = 1; sent <= 20; sent++) {
    await send([`span ${sent}`], ' '.repeat(10_000));
    await eventually(() => expect(healthy.spans).toHaveLength(sent));
  }
  await eventually(async () => expect(await counted('forwardLagSeconds', { target: 'stuck' })).toBeGreaterThan(0));
  await stop();
  expect(await counted('spansNotForwarded', { target: 'stuck', reason: 'queue_full' })).toBe(15);
  expect(await counted('spansNotForwarded', { target: 'stuck', reason: 'shutdown' })).toBe(5);
});

test('large requests are split, small ones are joined, and stopping sends what waits', async () => {
  const target = await targetFor('grpc');
  const { send, stop } = forwardTo({ other: { url: target.url } }, { SPANFOLD_FORWARDING_REQUEST_BYTES: '5000' });
  const [large, small] = [numbered('large', 200), numbered('small', 200)];
  await send(large);
  await Promise.all(small.map((name) => send([name])));
  await stop();
  expect(target.names()).toEqual([...large, ...small]);
  expect(Math.max(...target.requests.map(({ body }) => body.length))).toBeLessThanOrEqual(5000);
  expect(target.requests.length).toBeLessThan(30);
});

test('spans that could not be stored are not forwarded, since their sender will send them again', async () => {
  const target = await targetFor('grpc');
  const { send, stop } = forwardTo({ other: { url: target.url } }, {}, () => Promise.reject(new Error('down')));
  await expect(send(['a'])).rejects.toThrow('down');
  await stop();
  expect(target.requests).toEqual([]);
});

test.each([
  [{ url: 'tempo:4317' }, /other\.url.*such as https/],
  [{ url: 'https://example.com/v1/traces' }, /http\/protobuf/],
  [{ url: 'https://me:word@example.com' }, /authorization header/],
  [{ url: 'http://example.com', ca_file: 'ca.pem' }, /https URL/],
  [{ url: 'https://example.com', cert_file: 'a.pem' }, /both cert_file and key_file/],
  [{ url: 'https://example.com', headers: { a: 'x\r\nb: y' } }, /printable/],
  [{ url: 'https://example.com', header: {} }, /header/],
])('the target %j stops the start', (other, message) => {
  expect(() => settingsWith({ other })).toThrow(message);
});

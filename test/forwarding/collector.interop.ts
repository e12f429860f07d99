// Run by `npm run test:collector`: the first build of the Collector takes Go and several minutes.
import { spawn } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { buildCollector } from '../../benchmarks/collector/build.ts';
import { freePorts } from '../support/kafka/free-ports.ts';
import { startKafka } from '../support/kafka.ts';
import { readRawSpans } from '../support/otlp.ts';
import { postJson, product } from '../support/service.ts';
import { numbered, requestOf } from './targets.ts';

const collector = buildCollector();
const NAMES = numbered('span', 50).sort();
const eventually = (check) => vi.waitFor(check, { timeout: 40_000, interval: 200 });

const freeAddress = async () => `127.0.0.1:${await freePorts(1)}`;

function openProduct(settings = {}) {
  const spanfold = product(settings);
  onTestFinished(spanfold.close);
  return spanfold;
}

/** Later configurations are merged over earlier ones. Each is a path or an object. */
async function startCollector(folder: string, configurations, env = {}) {
  const quiet = { service: { telemetry: { metrics: { level: 'none' } } } };
  const paths = [...configurations, quiet].map((configuration, index) => {
    if (typeof configuration === 'string') return configuration;
    writeFileSync(join(folder, `${index}.yaml`), stringify(configuration));
    return join(folder, `${index}.yaml`);
  });
  const child = spawn(
    collector,
    paths.map((path) => `--config=${path}`),
    { env },
  );
  onTestFinished(() => void child.kill('SIGKILL'));
  let log = '';
  child.stderr.on('data', (chunk) => (log += chunk));
  await eventually(() => expect(log).toContain('Everything is ready'));
}

/** A Collector that writes what these receivers take to a file, and the spans in that file so far. */
async function collectInFile(folder: string, receivers: object) {
  const path = join(folder, 'spans.jsonl');
  const pipelines = { traces: { receivers: Object.keys(receivers), exporters: ['file'] } };
  await startCollector(folder, [{ receivers, exporters: { file: { path } }, service: { pipelines } }]);
  return () => (existsSync(path) ? readRawSpans(readFileSync(path, 'utf8')) : []);
}

function expectRedacted(spans, copies = 1) {
  expect(spans.map(({ name }) => name).sort()).toEqual(NAMES.flatMap((name) => Array(copies).fill(name)));
  for (const span of spans) {
    expect(span.attributes.get('note')).toMatch(/^from \[EMAIL_\w+\]$/);
    expect(span.source.resource.get('service.name')).toBe('shop');
  }
}

test('a Collector in front, with the exporter in deploy/, gets spans stored', async () => {
  const spanfold = openProduct({ SPANFOLD_INGEST_KEYS: 'sender' });
  const [service, endpoint] = [await spanfold.start(), await freeAddress()];
  const env = { OTLP_LISTEN: await freeAddress(), SPANFOLD_ENDPOINT: service.grpc, SPANFOLD_INGEST_KEY: 'sender' };
  const httpToo = { receivers: { otlp: { protocols: { http: { endpoint } } } } };
  await startCollector(spanfold.folder, ['deploy/collector/exporter.yaml', httpToo], env);
  expect((await postJson(`http://${endpoint}`, requestOf(NAMES))).status).toBe(200);
  const stored = () =>
    spanfold.query("SELECT name FROM spans WHERE attributes['note'] LIKE 'from [EMAIL%' ORDER BY name");
  await eventually(async () => expect(await stored()).toEqual(NAMES.map((name) => ({ name }))));
});

test('a Collector behind, which starts late, gets the redacted spans over gRPC and HTTP', async () => {
  const [grpc, http] = [await freeAddress(), await freeAddress()];
  const targets = { grpc: { url: `http://${grpc}` }, http: { url: `http://${http}`, protocol: 'http/protobuf' } };
  const spanfold = openProduct({ SPANFOLD_FORWARDING_TARGETS: JSON.stringify(targets) });
  const service = await spanfold.start();
  for (const name of NAMES) expect((await postJson(service.http, requestOf([name]))).status).toBe(200);
  const spans = await collectInFile(spanfold.folder, {
    otlp: { protocols: { grpc: { endpoint: grpc }, http: { endpoint: http } } },
  });
  await eventually(() => expectRedacted(spans(), 2));
});

test("the Collector's Kafka receiver reads the topic", async () => {
  const kafka = await startKafka();
  onTestFinished(kafka.stop);
  const spanfold = openProduct({ SPANFOLD_KAFKA_BROKERS: kafka.brokers.join(), SPANFOLD_REDACTION_KEY: 'key' });
  const receiver = await spanfold.start({ role: 'receiver' });
  expect((await postJson(receiver.http, requestOf(NAMES))).status).toBe(200);
  const spans = await collectInFile(spanfold.folder, {
    kafka: { brokers: kafka.brokers, traces: { topics: ['spanfold-spans'] }, initial_offset: 'earliest' },
  });
  await eventually(() => expectRedacted(spans()));
});

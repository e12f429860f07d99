import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openStore } from '../../src/clickhouse/store.ts';
import { settingsSchema } from '../../src/config/settings.ts';
import { Random } from '../../src/demo/tracing/random.ts';
import { Recorder } from '../../src/demo/tracing/recorder.ts';
import { intentClusters } from '../../src/derived/clusters.ts';
import { dailyTables } from '../../src/derived/daily.ts';
import { runFindings } from '../../src/derived/findings.ts';
import { type ClickHouse, startClickHouse } from '../harness/clickhouse.ts';
import { grpcExporter } from '../harness/exporter.ts';
import { sendAll } from '../harness/load.ts';
import { cpuSeconds } from '../harness/proc.ts';
import { type Defer, scratchFolder, withCleanup } from '../harness/scratch.ts';
import { runSpanfold, startSpanfold } from '../harness/spanfold.ts';
import { sum } from '../harness/statistics.ts';
import { agentSessions } from '../traffic/agent-session.ts';
import { loadProse } from '../traffic/prose.ts';
import { encodeRequest, type Request } from '../traffic/stream.ts';
import { timeReads } from './reads.ts';
import { asProtobuf, sampleRequests, writeChunks } from './sample.ts';

export interface Timing {
  ms: number;
  /** Of spanfold and ClickHouse together. */
  cpuMs?: number;
}

/** Long enough to hold one sweep. */
const IDLE_SECONDS = 30;

/** Times every interface other than the headline one, in the default mode, on this many spans. */
export async function timeInterfaces(size: number): Promise<Record<string, Timing>> {
  const timings: Record<string, Timing> = {};
  const sample = [...sampleRequests(size)];
  const spans = sum(sample.map((request) => request.spans));
  const protobuf = sample.map((request) => ({ body: asProtobuf(request), spans: request.spans }));
  const json = sample.map((request) => ({ body: Buffer.from(request.json), spans: request.spans }));

  /** Everything measured is this process or descends from it, so the small cost of sending is in the figures too. */
  async function time(name: string, job: () => Promise<unknown>) {
    console.error(`  ${name}`);
    const [began, cpu] = [performance.now(), cpuSeconds(process.pid)];
    await job();
    timings[name] = { ms: performance.now() - began, cpuMs: (cpuSeconds(process.pid) - cpu) * 1000 };
  }

  const onEmptyStore = (stored: number, work: (store: Stage) => Promise<unknown>) =>
    withCleanup(async (defer) => {
      const stage = await emptyStage(defer);
      await work(stage);
      const found = await stage.clickhouse.number('SELECT count() FROM spanfold.spans');
      if (found !== stored) throw new Error(`${found} spans were stored, of ${stored}`);
    });

  for (const [type, requests] of Object.entries({ 'x-protobuf': protobuf, json })) {
    await onEmptyStore(spans, async ({ start }) => {
      const { http } = await start();
      await time(`OTLP/HTTP, ${type}`, () => sendAll(httpExporter(http, type), requests, { senders: 4 }));
    });
  }

  await onEmptyStore(spans, async ({ defer, run }) => {
    const file = join(scratchFolder(defer), 'spans.jsonl');
    await writeChunks(
      file,
      sample.map((request) => `${request.json}\n`),
    );
    await time('import, JSON Lines', () => run('import', file));
  });

  const session = longSession(size / 3);
  await onEmptyStore(sum(session.map((request) => request.spans)), async ({ defer, start, run }) => {
    const exporter = grpcExporter([(await start()).grpc]);
    defer(exporter.close);
    await sendAll(exporter, session, { senders: 4 });
    await time('flush, one session of a third of the spans', () => run('flush'));
  });

  await onEmptyStore(spans, async ({ defer, clickhouse, start, run }) => {
    const file = join(scratchFolder(defer), 'spans.pb');
    await writeChunks(
      file,
      protobuf.map((request) => request.body),
    );
    await time('import, protobuf', () => run('import', file));
    await time('reprocess', () => run('reprocess'));
    for (const format of ['atif', 'chat']) await time(`export, ${format}`, () => run('export', '--format', format));

    const settings = settingsSchema.parse({ dataDir: clickhouse.dataDir });
    const { db, close } = await openStore(settings);
    defer(close);
    for (const table of [dailyTables, runFindings, intentClusters]) {
      const everything = { since: 0, version: await db.now() };
      await time(`Refresh from every session: ${table.name}`, () => table.refresh(db, everything, settings));
    }

    await clickhouse.mergesSettled();
    for (const [name, ms] of Object.entries(await timeReads(clickhouse))) timings[name] = { ms };
    await time('query, SELECT 1', () => run('query', 'SELECT 1'));
    await clickhouse.kill();
    await time('start, with its ClickHouse', () => clickhouse.restart().then(start));
    await clickhouse.mergesSettled();
    await time(`Idle for ${IDLE_SECONDS} s`, () => sleep(IDLE_SECONDS * 1000));
  });
  return timings;
}

type Stage = Awaited<ReturnType<typeof emptyStage>>;

async function emptyStage(defer: Defer) {
  const clickhouse: ClickHouse = await startClickHouse(defer);
  const settings = { SPANFOLD_DATA_DIR: clickhouse.dataDir };
  const run = (...args: string[]) => runSpanfold(settings, ...args);
  // Makes the tables.
  await run('query', 'SELECT 1');
  return { defer, clickhouse, run, start: () => startSpanfold(defer, { role: 'receiver,processor,web', settings }) };
}

function httpExporter(address: string, type: string) {
  return {
    async send(body: Buffer) {
      const headers = { 'content-type': `application/${type}` };
      const reply = await fetch(`http://${address}/v1/traces`, { method: 'POST', headers, body });
      const text = await reply.text();
      if (!reply.ok) throw new Error(`Status ${reply.status}: ${text}`);
    },
  };
}

/** Many chats in one session, overlapping so that it stays within a few hours and is one stretch. */
function longSession(spans: number): Request[] {
  const chat = agentSessions(loadProse(), { instructions: 200, message: 80, toolOutput: 100, reply: 150 });
  const random = new Random(1);
  const resource = { 'service.name': 'long-running' };
  const requests: Request[] = [];
  const end = Date.now() - 3_600_000;
  for (let made = 0; made < spans - 100; ) {
    const ids = { 'session.id': 'long', 'gen_ai.conversation.id': random.uuid() };
    const recorder = new Recorder(random, end - (spans - made) * 100, resource, ids);
    chat(recorder);
    made += recorder.spans.length;
    requests.push(encodeRequest(recorder.spans));
  }
  return requests;
}

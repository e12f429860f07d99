import { setTimeout as sleep } from 'node:timers/promises';
import { status } from '@grpc/grpc-js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startClickHouse } from '../../benchmarks/harness/clickhouse.ts';
import { grpcExporter } from '../../benchmarks/harness/exporter.ts';
import { peakMb } from '../../benchmarks/harness/proc.ts';
import { waitFor } from '../../benchmarks/harness/scratch.ts';
import { startSpanfold } from '../../benchmarks/harness/spanfold.ts';
import { encodeRequest } from '../../benchmarks/traffic/stream.ts';
import { Random } from '../../src/demo/tracing/random.ts';
import { Recorder } from '../../src/demo/tracing/recorder.ts';

const random = new Random(1);
const defer = (undo) => onTestFinished(undo);

async function start(settings = {}, connections = 1) {
  const clickhouse = await startClickHouse(defer);
  const spanfold = await startSpanfold(defer, {
    role: 'receiver,processor',
    settings: { SPANFOLD_DATA_DIR: clickhouse.dataDir, ...settings },
  });
  const exporter = grpcExporter(Array(connections).fill(spanfold.grpc));
  defer(exporter.close);
  const column = async (query) => (await clickhouse.database.rows(query)).map((row) => Object.values(row)[0]);
  return { clickhouse, spanfold, exporter, column };
}

function request(name, spans = 1, attributes = {}) {
  const recorder = new Recorder(random, Date.now(), {}, attributes);
  for (let count = 0; count < spans; count++) recorder.span({ name });
  return encodeRequest(recorder.spans).body;
}

const megabyte = request('filler', 500, { text: 'word '.repeat(400) });

describe.runIf(process.platform === 'linux')('overload', () => {
  test('with ClickHouse stalled, a flood is told when to retry, memory stays bounded, and what was accepted is kept', async () => {
    const { clickhouse, spanfold, exporter, column } = await start({}, 4);
    const accepted = [];
    const refusals = [];
    const sender = async (_, id) => {
      for (let round = 0; round < 8; round++) {
        const name = `flood ${id} ${round}`;
        const refusal = await exporter.attempt(Buffer.concat([megabyte, request(name)]));
        if (refusal) refusals.push(refusal);
        else accepted.push(name);
      }
    };

    // 200 senders offer 1.7 GB, where 64 MB may wait.
    process.kill(clickhouse.pid(), 'SIGSTOP');
    const flood = Promise.all(Array.from({ length: 200 }, sender));
    let overHttp: Response;
    try {
      await waitFor('refusals', async () => refusals.length >= 800, { seconds: 40, everyMs: 20 });
      const headers = { 'content-type': 'application/x-protobuf' };
      overHttp = await fetch(`http://${spanfold.http}/v1/traces`, { method: 'POST', headers, body: request('late') });
    } finally {
      process.kill(clickhouse.pid(), 'SIGCONT');
    }
    await flood;

    expect([overHttp.status, overHttp.headers.get('retry-after')]).toEqual([503, '1']);
    const unavailable = refusals.filter(({ code }) => code === status.UNAVAILABLE);
    // On a slow machine a sender's own deadline may pass first, which it also retries.
    expect(refusals.filter(({ code }) => ![status.UNAVAILABLE, status.DEADLINE_EXCEEDED].includes(code))).toEqual([]);
    expect(unavailable.length).toBeGreaterThan(500);
    const details = unavailable.map(({ metadata }) => String(metadata.get('grpc-status-details-bin')[0]));
    expect(details.filter((text) => !text.includes('google.rpc.RetryInfo'))).toEqual([]);
    expect(peakMb(spanfold.process.pid)).toBeLessThan(800);

    await exporter.send(request('afterwards'));
    const stored = await column('SELECT DISTINCT name FROM spanfold.spans');
    expect(stored).toEqual(expect.arrayContaining([...accepted, 'afterwards']));
  });

  test('a huge session that never pauses does not keep small ones from closing', async () => {
    const { exporter, column } = await start({ SPANFOLD_SESSION_IDLE: '1s' });
    const huge = () => exporter.send(request('row.edit', 2000, { 'session.id': 'huge' }));
    for (let sent = 0; sent < 110_000; sent += 2000) await huge();
    for (const id of ['a', 'b', 'c']) await exporter.send(request('row.view', 3, { 'session.id': id }));

    const small = () => column("SELECT session_id FROM spanfold.sessions WHERE session_id != 'huge' ORDER BY 1");
    await waitFor('the small sessions', () => huge().then(async () => (await small()).length === 3), {
      seconds: 50,
      everyMs: 200,
    });
    expect(await small()).toEqual(['a', 'b', 'c']);
  });

  test('SIGTERM under load exits cleanly, with every acknowledged span stored', async () => {
    const { spanfold, exporter, column } = await start();
    const accepted = [];
    const sender = async (_, id) => {
      for (let round = 0; spanfold.process.running(); round++) {
        const name = `load ${id} ${round}`;
        if (await exporter.attempt(request(name, 20))) await sleep(20);
        else accepted.push(name);
      }
    };
    const load = Promise.all(Array.from({ length: 16 }, sender));
    await waitFor('some load', async () => accepted.length > 100, { everyMs: 20 });

    expect(await spanfold.process.end('SIGTERM')).toBe(0);
    await load;
    expect(spanfold.process.output()).not.toContain('before everything had drained');
    const whole = await column('SELECT name FROM spanfold.spans GROUP BY name HAVING count() = 20');
    expect(whole).toEqual(expect.arrayContaining(accepted));
  });
});

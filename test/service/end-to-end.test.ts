import { setTimeout as sleep } from 'node:timers/promises';
import kafkajs from 'kafkajs';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import '../../src/kafka/codec.ts';
import { decode } from '../otlp/reference.ts';
import { kafkaUnavailableReason, startKafka } from '../support/kafka.ts';
import { agentTurn, request, span } from '../support/requests.ts';
import { postJson, product, startClickHouse } from '../support/service.ts';
import { runApp } from './app.ts';

const eventually = (check) => vi.waitFor(check, { timeout: 50_000, interval: 500 });
const metrics = async (service) => (await fetch(`${service.web}/metrics`)).text();
const readiness = async (service) => (await fetch(`${service.web}/readyz`)).status;

/** The same tests for both ways of running. `world` has `spanfold` and two `receivers`. */
function mainJob(world) {
  test("an AI SDK app's sessions become tasks, runs and an error group after the idle time", async () => {
    const users = ['user-1', 'user-2', 'user-3'];
    await runApp(
      users,
      world.receivers.map((receiver) => receiver.grpc),
    );
    await eventually(async () =>
      expect(await world.spanfold.query('SELECT error_type, failures, users, causes FROM error_groups')).toEqual([
        { error_type: 'RangeError', failures: 3, users: 3, causes: ['tool_error'] },
      ]),
    );
    const rows = await world.spanfold.query(`
      SELECT t.user_id AS user, t.kind AS kind, outcome, intent, agent, ai_calls, failed_tool_calls, r.input_tokens AS tokens, result
      FROM tasks AS t JOIN agent_runs AS r ON r.task_id = t.task_id ORDER BY user`);
    const same = {
      kind: 'conversation',
      outcome: 'struggled',
      agent: 'support',
      ai_calls: 2,
      failed_tool_calls: 1,
      tokens: 200,
    };
    expect(rows).toEqual(
      users.map((user) => ({ ...same, user, intent: expect.stringContaining('order'), result: 'completed' })),
    );
  });

  test('a session whose id is only on the root, sent last to the other receiver, is one session', async () => {
    const turns = ['r1', 'r2', 'r3'].map((trace, index) => agentTurn(trace, index * 10, { 'session.id': 'late-root' }));
    await postJson(world.receivers[0].http, request(turns.flatMap((spans) => spans.slice(0, 3))));
    await postJson(world.receivers[1].http, request(turns.map((spans) => spans[3])));
    const sql =
      "SELECT session_id, span_count, ai_calls, tool_calls, run_count FROM sessions WHERE session_id NOT LIKE 'session-%'";
    await eventually(async () =>
      expect(await world.spanfold.query(sql)).toEqual([
        { session_id: 'late-root', span_count: 12, ai_calls: 6, tool_calls: 3, run_count: 3 },
      ]),
    );
  });

  test('a NUL byte and a 6 MB value stall nothing, and flush makes all of it readable', async () => {
    const odd = {
      'session.id': 'a\0b',
      'tool.output': Array.from({ length: 600_000 }, (_, row) => `row ${row}`).join(),
    };
    const spans = [span('nul/a', { name: 'a\0b', with: odd, status: { code: 2, message: 'a\0b' } }), span('nul/b')];
    expect((await postJson(world.receivers[0].http, request(spans))).status).toBe(200);
    await world.spanfold.run('flush');
    expect(
      await world.spanfold.query("SELECT span_count, error_count FROM sessions WHERE session_id = 'a\\0b'"),
    ).toEqual([{ span_count: 2, error_count: 1 }]);
  });
}

describe('embedded', () => {
  const world = { spanfold: product({ SPANFOLD_SESSION_IDLE: '2s' }), receivers: [] };
  beforeAll(async () => {
    const service = await world.spanfold.start();
    world.receivers = [service, service];
  });
  afterAll(() => world.spanfold.close());
  mainJob(world);
});

test('several workers share the ports, report as one, and stop together', async ({ onTestFinished }) => {
  const spanfold = product({ SPANFOLD_WORKERS: '2', SPANFOLD_SESSION_IDLE: '2s' });
  onTestFinished(spanfold.close);
  const service = await spanfold.start();
  const turns = [1, 2, 3, 4].map((index) => agentTurn(`w${index}`, index * 10, { 'session.id': 'shared' }));
  await Promise.all(turns.map((spans) => postJson(service.http, request(spans))));
  await runApp(['user-1'], [service.grpc]);
  expect([await readiness(service), await metrics(service)]).toEqual([
    200,
    expect.stringContaining('spanfold_spans_accepted_total 20'),
  ]);
  await eventually(async () =>
    expect(await spanfold.query('SELECT count() AS runs FROM agent_runs')).toEqual([{ runs: 5 }]),
  );
  expect(await service.stop()).toBe(0);
});

const noKafka = kafkaUnavailableReason();

describe.skipIf(noKafka)(`with Kafka${noKafka ? ` (left out: ${noKafka})` : ''}`, { timeout: 120_000 }, () => {
  const world = { spanfold: undefined, receivers: [], processors: [], kafka: undefined, clickhouse: undefined };
  const client = () => new kafkajs.Kafka({ brokers: world.kafka.brokers, logLevel: kafkajs.logLevel.NOTHING });
  const runsOf = async (session) =>
    (await world.spanfold.query(`SELECT count() AS runs FROM agent_runs WHERE session_id = '${session}'`))[0].runs;

  beforeAll(async () => {
    [world.kafka, world.clickhouse] = await Promise.all([startKafka(), startClickHouse()]);
    world.spanfold = product({
      SPANFOLD_KAFKA_BROKERS: world.kafka.brokers.join(),
      SPANFOLD_KAFKA_SESSION_TIMEOUT: '6s',
      SPANFOLD_CLICKHOUSE_URL: world.clickhouse.url,
      SPANFOLD_REDACTION_KEY: 'key',
      SPANFOLD_SESSION_IDLE: '2s',
    });
    // All at once, so that they race to create the topic and the tables.
    const started = await Promise.all(
      ['receiver', 'receiver', 'processor', 'processor'].map((role) => world.spanfold.start({ role })),
    );
    [world.receivers, world.processors] = [started.slice(0, 2), started.slice(2)];
  }, 240_000);
  afterAll(async () => {
    await world.spanfold?.close();
    await Promise.all([world.kafka?.stop(), world.clickhouse?.stop()]);
  });
  mainJob(world);

  test("records are standard OTLP, and one session's are all in one partition", async ({ onTestFinished }) => {
    const consumer = client().consumer({ groupId: 'reader', maxWaitTimeInMs: 100 });
    onTestFinished(() => consumer.disconnect());
    for (const [index, receiver] of world.receivers.entries()) {
      await postJson(
        receiver.http,
        request([1, 2, 3].map((trace) => span(`k${index}${trace}/keyed`, { with: { 'session.id': 'keyed' } }))),
      );
    }
    const partitions = [];
    await consumer.subscribe({ topics: ['spanfold-spans'], fromBeginning: true });
    await consumer.run({
      async eachMessage({ partition, message }) {
        const spans = decode('Request', message.value)
          .resourceSpans.flatMap((resource) => resource.scopeSpans)
          .flatMap((scope) => scope.spans);
        for (const { name } of spans) if (name === 'keyed') partitions.push(partition);
      },
    });
    await eventually(() => expect(partitions).toEqual(Array(6).fill(partitions[0])));
  });

  test('foreign and corrupt records are set aside and counted', async () => {
    const producer = client().producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
    await producer.connect();
    const messages = [
      { value: 'hello' },
      { value: null },
      { value: 'not protobuf', headers: { 'spanfold-format': '1' } },
    ];
    await producer.send({
      topic: 'spanfold-spans',
      messages: messages.map((message) => ({ ...message, partition: 0 })),
    });
    await producer.disconnect();
    await world.spanfold.run('flush');
    expect(await world.spanfold.query('SELECT count() AS records FROM set_aside')).toEqual([{ records: 3 }]);
    expect((await Promise.all(world.processors.map(metrics))).join()).toContain('spanfold_records_set_aside_total 3');
  });

  test('a new processor closes what killed ones had stored and left open', async () => {
    for (const processor of world.processors) expect(await processor.stop()).toBe(0);
    const patient = await world.spanfold.start({
      role: 'processor',
      env: { SPANFOLD_SESSION_IDLE: '10m', SPANFOLD_SESSION_SWEEP_INTERVAL: '200ms' },
    });
    await postJson(
      world.receivers[0].http,
      request(agentTurn('open', 0, {}, { everywhere: { 'session.id': 'open' } })),
    );
    await eventually(async () => expect(await metrics(patient)).toMatch(/^spanfold_open_sessions 1$/m));
    await eventually(async () => expect(await metrics(patient)).not.toMatch(/lag_records\S+ [1-9]/));
    await patient.stop('SIGKILL');
    expect(await runsOf('open')).toBe(0);

    world.processors = [await world.spanfold.start({ role: 'processor' })];
    await eventually(async () => expect(await runsOf('open')).toBe(1));
  });

  test('a backlog longer than the idle time closes a session once, when it is all read', async () => {
    await world.processors[0].stop();
    for (let index = 0; index < 5; index++) {
      await postJson(
        world.receivers[0].http,
        request(agentTurn(`b${index}`, index * 10, {}, { everywhere: { 'session.id': 'backlog' } })),
      );
      await sleep(700);
    }
    const processor = await world.spanfold.start({ role: 'processor' });
    await eventually(async () => expect(await runsOf('backlog')).toBe(5));
    expect(await metrics(processor)).toMatch(/^spanfold_sessions_closed_total 1$/m);
    await processor.stop();
  });

  test('flush stores the backlog itself when no processor runs', async () => {
    await postJson(world.receivers[0].http, request(agentTurn('alone', 0, { 'session.id': 'alone' })));
    await world.spanfold.run('flush');
    expect(await runsOf('alone')).toBe(1);
  });

  test('while Kafka is down, senders are told to retry and the receiver is not ready', async () => {
    const [receiver] = world.receivers;
    await world.kafka.kill(0);
    const response = await postJson(receiver.http, request(span('down/a')));
    expect([response.status, response.headers.get('retry-after'), await readiness(receiver)]).toEqual([503, '1', 503]);
    await world.kafka.restart(0);
    await eventually(async () => expect((await postJson(receiver.http, request(span('down/a')))).status).toBe(200));
    await eventually(async () => expect(await readiness(receiver)).toBe(200));
  });
});

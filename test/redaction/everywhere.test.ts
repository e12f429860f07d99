import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createKafka } from '../../src/kafka/client.ts';
import '../../src/kafka/codec.ts';
import { kafkaSettings } from '../../src/kafka/settings.ts';
import { startTarget } from '../forwarding/targets.ts';
import { kafkaUnavailableReason, startKafka } from '../support/kafka.ts';
import { postJson, product, startClickHouse } from '../support/service.ts';
import { otlpAttributes } from './support.ts';

const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 200 });

const PLANTED = ['quokka', '4111 1111', '4111111111111111', '555-0132', '203.0.113.42', 'Wombat77'];
const personal = (place: string) =>
  `${place} of quokka@example.com, card 4111 1111 1111 1111, 415-555-0132, 203.0.113.42, password: Wombat77`;

const attributes = (place: string, more = {}) => [
  ...otlpAttributes({
    text: personal(place),
    [personal('key')]: 'value',
    json: JSON.stringify({ inner: JSON.stringify({ text: `a\n${personal(place)}`, card: 4111111111111111 }) }),
    list: [personal(place), [personal(place)]],
    map: { [personal('key')]: { password: 'Wombat77', card_number: 4111111111111111 } },
    ...more,
  }),
  { key: 'bytes', value: { bytesValue: Buffer.from(personal(place)).toString('base64') } },
];

function plantedRequest() {
  const [traceId, traceState] = ['1'.repeat(32), 'who=quokka@example.com'];
  const messages = (role: string) =>
    JSON.stringify([{ role, parts: [{ type: 'text', content: personal('message') }] }]);
  const exception = {
    'exception.type': personal('type'),
    'exception.message': personal('error'),
    'exception.stacktrace': personal('stack'),
  };
  const span = (index: number, values: object) => ({
    traceId,
    spanId: String(index).padStart(16, '0'),
    parentSpanId: index === 1 ? '' : '1'.padStart(16, '0'),
    traceState,
    name: personal('span'),
    startTimeUnixNano: `${Date.now() - 60_000 + index * 1000}000000`,
    endTimeUnixNano: `${Date.now() - index * 1000}000000`,
    attributes: attributes('span', {
      'session.id': 'session of quokka@example.com',
      'user.id': 'quokka@example.com',
      ...values,
    }),
    events: [{ name: 'exception', attributes: attributes('event', exception) }, { name: personal('event') }],
    links: [{ traceId, spanId: '2'.repeat(16), traceState, attributes: attributes('link') }],
    status: { code: 2, message: personal('status') },
  });
  const spans = [
    span(1, { 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.agent.name': personal('agent') }),
    span(2, {
      'gen_ai.operation.name': 'chat',
      'gen_ai.input.messages': messages('user'),
      'gen_ai.output.messages': messages('assistant'),
    }),
    span(3, {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': personal('tool'),
      'gen_ai.tool.call.arguments': personal('input'),
    }),
    { ...span(4, {}), traceId: personal('id') },
  ];
  const schemaUrl = 'https://203.0.113.42/schema';
  const scope = { name: personal('scope'), version: personal('version'), attributes: attributes('scope') };
  const resource = { attributes: attributes('resource', { 'service.name': personal('service') }) };
  return { resourceSpans: [{ resource, schemaUrl, scopeSpans: [{ scope, schemaUrl, spans }] }] };
}

async function readTopic(brokers: string[]) {
  const consumer = createKafka(kafkaSettings.parse({ brokers }), pino({ level: 'silent' })).consumer({
    groupId: 'test',
    maxWaitTimeInMs: 200,
  });
  const records = [];
  await consumer.subscribe({ topics: ['spanfold-spans'], fromBeginning: true });
  await consumer.run({ eachMessage: async ({ message }) => void records.push(`${message.key} ${message.value}`) });
  await eventually(() => expect(records).not.toEqual([]));
  await consumer.disconnect();
  return records.join();
}

/** Every table of the database, inner ones too, as ClickHouse holds it. */
async function readTables(url: string) {
  const { origin, username, password } = new URL(url);
  async function ask(sql: string) {
    const response = await fetch(origin, {
      method: 'POST',
      body: sql,
      headers: { 'x-clickhouse-user': username, 'x-clickhouse-key': password },
    });
    expect(response.status, sql).toBe(200);
    return response.text();
  }
  const names = await ask(
    "SELECT name FROM system.tables WHERE database = 'spanfold' AND notEmpty(create_table_query) AND engine NOT IN ('Null', 'MaterializedView') AND create_table_query NOT LIKE '%{%:%}%'",
  );
  const tables = {};
  for (const name of names.trim().split('\n'))
    tables[name] = await ask(`SELECT * FROM spanfold.\`${name}\` FORMAT RowBinary`);
  return tables;
}

test.skipIf(kafkaUnavailableReason())(
  'personal data in every text field reaches neither the topic, a table, a forwarding target nor the log',
  { timeout: 180_000 },
  async () => {
    const [kafka, clickhouse, target] = await Promise.all([startKafka(), startClickHouse(), startTarget('grpc')]);
    const spanfold = product({
      SPANFOLD_KAFKA_BROKERS: kafka.brokers.join(),
      SPANFOLD_KAFKA_PARTITIONS: '1',
      SPANFOLD_CLICKHOUSE_URL: clickhouse.url,
      SPANFOLD_REDACTION_KEY: 'key',
      SPANFOLD_LOG_LEVEL: 'debug',
      SPANFOLD_FORWARDING_TARGETS: JSON.stringify({ other: { url: target.url } }),
    });
    onTestFinished(async () => {
      await spanfold.close();
      await Promise.all([kafka.stop(), clickhouse.stop(), target.stop()]);
    });
    const service = await spanfold.start();
    // The log takes one warning in ten seconds, so each kind of bad input goes to a receiver of its own.
    const second = await spanfold.start({ role: 'receiver' });
    expect((await postJson(second.http, `{"resourceSpans": ${personal('broken JSON')}`)).status).toBe(400);
    expect((await postJson(service.http, plantedRequest())).status).toBe(200);
    await spanfold.run('flush');
    await eventually(() => expect(target.spans).toHaveLength(3));

    const tables = await readTables(clickhouse.url);
    const places = {
      ...tables,
      topic: await readTopic(kafka.brokers),
      target: target.requests.map(({ body }) => body).join(),
      log: [...service.log, ...second.log].join(),
    };
    for (const filled of ['spans', 'otel_traces', 'sessions', 'tasks', 'agent_runs', 'topic', 'target']) {
      expect(places[filled], filled).toContain('[EMAIL_');
    }
    expect(places.log).toMatch(/spans were rejected.*a request was refused/);
    const asBase64 = Buffer.from(personal('span')).toString('base64');
    const leaks = Object.entries(places).flatMap(([place, text]) =>
      [...PLANTED, asBase64].filter((piece) => text.includes(piece)).map((piece) => `${piece} in ${place}`),
    );
    expect(leaks).toEqual([]);
  },
);

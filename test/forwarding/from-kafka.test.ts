import { status } from '@grpc/grpc-js';
import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { protobufFromJson } from '../../src/otlp/from-json.ts';
import { kafkaUnavailableReason, startKafka } from '../support/kafka.ts';
import { postJson, product, startClickHouse } from '../support/service.ts';
import { numbered, requestOf, startTarget } from './targets.ts';

const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 200 });

test.skipIf(kafkaUnavailableReason())(
  'a target that was down gets every span, through a stop and a kill of the processor, and nothing foreign',
  { timeout: 240_000 },
  async () => {
    const [kafka, clickhouse, late, healthy] = await Promise.all([
      startKafka(),
      startClickHouse(),
      startTarget('grpc'),
      startTarget('http/protobuf'),
    ]);
    const spanfold = product({
      SPANFOLD_KAFKA_BROKERS: kafka.brokers.join(),
      SPANFOLD_KAFKA_PARTITIONS: '3',
      SPANFOLD_KAFKA_SESSION_TIMEOUT: '4s',
      SPANFOLD_CLICKHOUSE_URL: clickhouse.url,
      SPANFOLD_REDACTION_KEY: 'key',
      SPANFOLD_FORWARDING_TARGETS: JSON.stringify({
        late: { url: late.url },
        healthy: { url: healthy.url, protocol: 'http/protobuf' },
      }),
      SPANFOLD_FORWARDING_REQUEST_BYTES: '2000',
      SPANFOLD_FORWARDING_LONGEST_PAUSE: '200ms',
    });
    onTestFinished(async () => {
      await spanfold.close();
      await Promise.all([kafka.stop(), clickhouse.stop(), late.stop(), healthy.stop()]);
    });
    late.otherwise = { status: status.UNAVAILABLE };
    const receiver = await spanfold.start({ role: 'receiver' });

    const foreigner = new Kafka({ brokers: kafka.brokers, logLevel: logLevel.NOTHING }).producer({
      createPartitioner: Partitioners.DefaultPartitioner,
    });
    await foreigner.connect();
    const value = Buffer.from(protobufFromJson(JSON.stringify(requestOf(['foreign']))).protobuf);
    await foreigner.send({ topic: 'spanfold-spans', messages: [{ value }] });
    await foreigner.disconnect();
    const batches = Array.from({ length: 10 }, (_, batch) => numbered(`batch ${batch}`, 30));
    for (const names of batches) expect((await postJson(receiver.http, requestOf(names))).status).toBe(200);
    const all = new Set(batches.flat());

    const first = await spanfold.start({ role: 'processor' });
    await eventually(() => expect(new Set(healthy.names())).toEqual(all));
    await eventually(async () =>
      expect(await spanfold.query('SELECT count() > 0 AS stored FROM spans')).toEqual([{ stored: 1 }]),
    );
    await eventually(() => expect(late.requests.length).toBeGreaterThan(0));
    expect(await first.stop()).toBe(0);
    expect(first.log.join()).not.toContain('stopped before everything had drained');

    late.script = [{}, {}];
    const second = await spanfold.start({ role: 'processor' });
    await eventually(() => expect(late.script).toEqual([]));
    await second.stop('SIGKILL');
    expect(late.spans.length).toBeLessThan(all.size);

    late.otherwise = {};
    await spanfold.start({ role: 'processor' });
    await eventually(() => expect(new Set(late.names())).toEqual(all));
    expect(healthy.spans).toHaveLength(all.size);
    expect(late.spans.filter((span) => span.attributes.get('note').includes('@'))).toEqual([]);
  },
);

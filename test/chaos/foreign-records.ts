import kafkajs, { type Message } from 'kafkajs';
import type { ClickHouse } from '../../benchmarks/harness/clickhouse.ts';
import type { Defer } from '../../benchmarks/harness/scratch.ts';
import { TOPIC } from '../../benchmarks/harness/spanfold.ts';
import type { Topics } from '../../benchmarks/harness/topics.ts';
import { encodeRequest } from '../../benchmarks/traffic/stream.ts';
import { Recorder } from '../../src/demo/tracing/recorder.ts';
import { FORMAT_HEADER } from '../../src/kafka/codec.ts';
import type { Fault } from './rig.ts';

/** Records that no receiver wrote. Were the span in them stored, the comparison would find a row too many. */
export async function foreignRecords(defer: Defer, { kafka }: Topics, clickhouse: ClickHouse) {
  const producer = kafka.producer({
    createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
    retry: { retries: 8 },
  });
  await producer.connect();
  defer(() => producer.disconnect());
  const places: string[] = [];

  const fault: Fault = {
    name: 'foreign and corrupt records',
    weight: 2,
    async inject(random) {
      const { body } = encodeRequest([new Recorder(random, Date.now(), {}).span({ name: 'intruder' })]);
      const headers = { [FORMAT_HEADER.name]: FORMAT_HEADER.value };
      const messages: Message[] = [
        { value: body },
        { value: '{"not":"OTLP"}' },
        { value: null },
        { value: body.subarray(0, -3), headers },
        { value: Buffer.alloc(64, 0xff), headers },
      ];
      const partition = random.int(0, 3);
      const compression = random.pick([kafkajs.CompressionTypes.None, kafkajs.CompressionTypes.GZIP]);
      const addressed = messages.map((message) => ({ ...message, partition }));
      const [written] = await producer.send({ topic: TOPIC, compression, messages: addressed });
      for (const index of messages.keys()) places.push(`${partition}:${Number(written?.baseOffset) + index}`);
    },
  };

  async function notSetAside(): Promise<string[]> {
    const query = "SELECT concat(partition, ':', offset) AS place FROM spanfold.set_aside";
    const found = new Set((await clickhouse.database.rows<{ place: string }>(query)).map(({ place }) => place));
    return places.filter((place) => !found.has(place));
  }
  return { fault, notSetAside };
}

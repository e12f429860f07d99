import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { type KafkaCluster, kafkaUnavailableReason, startKafka } from '../support/kafka.ts';
import { buildCommittingEarly } from './broken-build.ts';
import { runChaos } from './driver.ts';
import { embeddedRig } from './embedded-rig.ts';
import { kafkaRig } from './kafka-rig.ts';

const TIMEOUT_MS = 400_000;
const noKafka = kafkaUnavailableReason();

function expectSameAsClean({ tables, problems, retries }) {
  expect(tables.filter(({ lost, doubled, changed }) => lost + doubled + changed > 0)).toEqual([]);
  expect(problems).toEqual([]);
  // Neither empty tables nor faults that nobody noticed would prove anything.
  expect(tables.filter(({ rows }) => rows === 0)).toEqual([]);
  expect(retries).toBeGreaterThan(0);
}

test('without Kafka, the tables after each kind of fault are those of a clean run', {
  timeout: TIMEOUT_MS,
}, async () => {
  expectSameAsClean(await runChaos({ rig: embeddedRig, seed: 1, spans: 10_000 }));
});

describe.skipIf(noKafka)(`with Kafka${noKafka ? ` (left out: ${noKafka})` : ''}`, { timeout: TIMEOUT_MS }, () => {
  let cluster: KafkaCluster;
  beforeAll(async () => {
    cluster = await startKafka({ brokers: 3 });
  });
  afterAll(() => cluster?.stop());

  test('the comparison finds lost spans when offsets are committed before their insert', async () => {
    const bin = buildCommittingEarly((undo) => onTestFinished(undo));
    const { tables } = await runChaos({
      rig: (bench) => kafkaRig(bench, cluster, bin),
      seed: 1,
      spans: 5000,
      wanted: (name) => name === 'processor killed before its insert arrives',
    });
    expect(tables.find(({ table }) => table === 'spans').lost).toBeGreaterThan(0);
  });

  test('the tables after each kind of fault are those of a clean run', async () => {
    // Starting every broker again takes too long for this version.
    const wanted = (name) => name !== 'every broker killed';
    expectSameAsClean(await runChaos({ rig: (bench) => kafkaRig(bench, cluster), seed: 1, spans: 30_000, wanted }));
  });
});

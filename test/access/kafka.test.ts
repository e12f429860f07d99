import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { createKafka } from '../../src/kafka/client.ts';
import { kafkaSettings } from '../../src/kafka/settings.ts';
import { createLog } from '../../src/service/log.ts';
import { certificate } from '../support/certificates.ts';
import { kafkaUnavailableReason, startKafka } from '../support/kafka.ts';
import { request, span } from '../support/requests.ts';
import { postJson, product } from '../support/service.ts';

const PASSWORD = 'right-horse-battery';
const oneLine = (pem) => String(pem).replaceAll('\n', ' ');

describe.skipIf(kafkaUnavailableReason())('a broker that asks for SASL over TLS', () => {
  const spanfold = product({ SPANFOLD_REDACTION_KEY: 'a-key-for-these-tests-0123456789abcdef' });
  const world = {};
  const receiverWith = (env) => spanfold.attempt(['start', '--role', 'receiver'], { env: { ...world.env, ...env } });

  beforeAll(async () => {
    const { cert, key, certFile } = certificate(spanfold.folder, 'broker');
    world.kafka = await startKafka({
      properties: {
        // PLAINTEXT is only the name of the clients' listener.
        'listener.security.protocol.map': 'PLAINTEXT:SASL_SSL,PEERS:PLAINTEXT,CONTROLLER:PLAINTEXT',
        'inter.broker.listener.name': 'PLAINTEXT',
        'sasl.enabled.mechanisms': 'PLAIN',
        'sasl.mechanism.inter.broker.protocol': 'PLAIN',
        'listener.name.plaintext.plain.sasl.jaas.config': `org.apache.kafka.common.security.plain.PlainLoginModule required username="spanfold" password="${PASSWORD}" user_spanfold="${PASSWORD}";`,
        'ssl.keystore.type': 'PEM',
        'ssl.keystore.key': oneLine(key),
        'ssl.keystore.certificate.chain': oneLine(cert),
        'ssl.truststore.type': 'PEM',
        'ssl.truststore.certificates': oneLine(cert),
      },
    });
    world.env = {
      SPANFOLD_KAFKA_BROKERS: world.kafka.brokers.join(),
      SPANFOLD_KAFKA_PARTITIONS: '1',
      SPANFOLD_KAFKA_CA_FILE: certFile,
      SPANFOLD_KAFKA_SASL_MECHANISM: 'plain',
      SPANFOLD_KAFKA_SASL_USERNAME: 'spanfold',
      SPANFOLD_KAFKA_SASL_PASSWORD: PASSWORD,
    };
  });
  afterAll(async () => {
    await spanfold.close();
    await world.kafka?.stop();
  });

  test.concurrent('carries spans, and even the debug log holds no password', async () => {
    const env = { ...world.env, SPANFOLD_LOG_LEVEL: 'debug' };
    const service = await spanfold.start({ role: 'receiver,processor', env });
    expect((await postJson(service.http, request(span('a/sealed')))).status).toBe(200);
    await vi.waitFor(async () => expect(await spanfold.query('SELECT name FROM spans')).toEqual([{ name: 'sealed' }]), {
      timeout: 40_000,
      interval: 2000,
    });
    expect(service.log.join()).not.toContain(PASSWORD);
  });

  test.concurrent.each([
    ['a wrong password', { SPANFOLD_KAFKA_SASL_PASSWORD: 'wrong-horse' }, /SASL.*Invalid username or password/],
    ['another mechanism', { SPANFOLD_KAFKA_SASL_MECHANISM: 'scram-sha-512' }, /SASL mechanism/],
  ])('%s ends the start with one message and no secret', async (_, env, message) => {
    const { status, stdout, stderr } = await receiverWith(env);
    expect(stderr.trim().split('\n')).toEqual([expect.stringMatching(message)]);
    expect(stdout + stderr).not.toContain('horse');
    expect(status).toBe(1);
  });

  test.concurrent('is refused when its certificate is not trusted', async () => {
    const settings = kafkaSettings.parse({ brokers: world.kafka.brokers, tls: true });
    await expect(createKafka(settings, createLog('silent')).admin().connect()).rejects.toThrow(/self.signed/);
  });
});

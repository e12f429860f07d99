import { z } from 'zod';
import { count, duration, flag, list, section } from '../config/values.ts';

const name = () => z.string().regex(/^[\w.-]{1,249}$/, 'expected letters, digits, dots, dashes and underscores');

export const kafkaSettings = section({
  brokers: list(z.string().regex(/^\S+:\d+$/, 'expected HOST:PORT')).describe(
    'The brokers to start from. With none, spanfold runs as one process without Kafka.',
  ),
  topic: name().default('spanfold-spans').describe('The topic, which is created at first start.'),
  group: name().default('spanfold').describe("The processors' consumer group."),
  partitions: count(12).describe(
    'How many partitions the topic is created with, and so the most processors that share it.',
  ),
  sessionTimeout: duration('15s').describe('How long a silent processor keeps its partitions.'),
  tls: flag(false).describe('Connects to the brokers with TLS.'),
  caFile: z.string().optional().describe('A PEM authority to trust. It implies `kafka.tls`.'),
  certFile: z.string().optional().describe('A PEM client certificate. It implies `kafka.tls`.'),
  keyFile: z.string().optional().describe("The client certificate's private key."),
  sasl: section({
    mechanism: z
      .enum(['plain', 'scram-sha-256', 'scram-sha-512'])
      .default('scram-sha-512')
      .describe('The SASL mechanism.'),
    username: z.string().optional().describe('The SASL user. Unset, SASL is not used.'),
    password: z.string().default('').describe("That user's password."),
  }),
});

export type KafkaSettings = z.output<typeof kafkaSettings>;

import { z } from 'zod';
import { listenAddress } from '../access/address.ts';
import { accessSettings } from '../access/settings.ts';
import { clusterSettings } from '../analysis/clusters/settings.ts';
import { findingSettings } from '../analysis/findings/settings.ts';
import { analysisSettings } from '../analysis/stretch/settings.ts';
import { clickhouseSettings, querySettings } from '../clickhouse/settings.ts';
import { attributeSettings } from '../dialects/settings.ts';
import { forwardingSettings } from '../forwarding/settings.ts';
import { kafkaSettings } from '../kafka/settings.ts';
import { languageModelSettings } from '../language-model/settings.ts';
import { mcpSettings } from '../mcp/settings.ts';
import { limitSettings } from '../otlp/limits.ts';
import { redactionSettings } from '../redaction/settings.ts';
import { sessionSettings } from '../sessions/settings.ts';
import { count, duration, section } from './values.ts';

export const settingsSchema = z.object({
  dataDir: z
    .string()
    .default('./data')
    .describe('Holds the embedded ClickHouse and generated keys, private to its owner.'),
  retention: duration('90d').describe(
    'How long spans, sessions, tasks and runs are kept, from their arrival. A change applies to what arrives after it.',
  ),
  logLevel: z
    .enum(['debug', 'info', 'warn', 'error', 'silent'])
    .default('info')
    .describe('The least severe level to log.'),
  workers: count(1).describe(
    'How many processes share the receiver and processor roles. Set it to the number of cores to use.',
  ),
  grpc: section({ listen: listenAddress('127.0.0.1:4317').describe('Where OTLP over gRPC is received.') }),
  http: section({ listen: listenAddress('127.0.0.1:4318').describe('Where OTLP over HTTP is received.') }),
  web: section({
    listen: listenAddress('127.0.0.1:4319').describe(
      'Serves the pages and `/mcp`, and in every role `/healthz`, `/readyz` and `/metrics`.',
    ),
  }),
  ...accessSettings,
  session: sessionSettings,
  kafka: kafkaSettings,
  clickhouse: clickhouseSettings,
  query: querySettings,
  mcp: mcpSettings,
  limits: limitSettings,
  redaction: redactionSettings,
  forwarding: forwardingSettings,
  attributes: attributeSettings,
  ...analysisSettings.shape,
  findings: findingSettings,
  clusters: clusterSettings,
  languageModel: languageModelSettings,
});

export type Settings = z.output<typeof settingsSchema>;

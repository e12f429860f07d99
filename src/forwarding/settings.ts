import { z } from 'zod';
import { count, duration, section, structured } from '../config/values.ts';

const MIB = 1 << 20;

const headerName = z.string().regex(/^[\w.-]+$/, 'expected the name of a header');
const headerValue = z.string().regex(/^[ -~]*$/, 'expected printable ASCII');

const target = z
  .strictObject({
    url: z
      .url({ protocol: /^https?$/, error: 'expected a URL such as https://host:4317' })
      .refine((url) => !/\/\/[^/]*@/.test(url), 'expected no user or password in the URL: set an authorization header'),
    protocol: z.enum(['grpc', 'http/protobuf']).default('grpc'),
    headers: z.record(headerName, headerValue).default({}),
    compression: z.enum(['gzip', 'none']).default('gzip'),
    ca_file: z.string().optional(),
    cert_file: z.string().optional(),
    key_file: z.string().optional(),
  })
  .refine((value) => !value.cert_file === !value.key_file, 'expected both cert_file and key_file, or neither')
  .refine(
    (value) => value.url.startsWith('https:') || !(value.ca_file || value.cert_file),
    'expected an https URL with TLS files',
  )
  .refine(
    (value) => value.protocol !== 'grpc' || !/\/\/[^/]+\/./.test(value.url),
    'expected no path in a gRPC URL: did you mean protocol http/protobuf?',
  );

const targetName = z.string().regex(/^[\w-]{1,64}$/, 'expected a name of letters, digits, - and _');

export const forwardingSettings = section({
  targets: structured(z.record(targetName, target))
    .prefault({})
    .describe('OTLP endpoints that get the redacted spans too, by name; the forwarding page lists their fields.'),
  timeout: duration('10s').describe('How long a target may take over one request before it is sent again.'),
  longestPause: duration('30s').describe('The longest wait between tries, unless the target asks for a longer one.'),
  requestBytes: count(3 * MIB).describe('How much is gathered into one request to a target, before compression.'),
  queueBytes: count(64 * MIB).describe(
    'With no Kafka, how much may wait for each target before new spans are dropped.',
  ),
});

export type TargetSettings = z.output<typeof target>;

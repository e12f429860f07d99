import { z } from 'zod';
import { count, duration, section } from '../config/values.ts';

const url = () =>
  z.url({ protocol: /^https?$/, error: 'expected a URL such as http://user:password@host:8123' }).optional();

export const clickhouseSettings = section({
  url: url().describe(
    "ClickHouse's HTTP address, with the user and password if any. Unset, the embedded ClickHouse in the data directory is used.",
  ),
  user: z.string().optional().describe('The user, where the URL has none.'),
  password: z.string().optional().describe('The password, where the URL has none.'),
  caFile: z.string().optional().describe('A PEM authority to trust for an `https` URL.'),
  readerUser: z
    .string()
    .optional()
    .describe(
      "A user who can only read spanfold's tables, for SQL from people and MCP. Unset, spanfold creates one if it may.",
    ),
  readerPassword: z.string().default('').describe("That user's password."),
  cluster: z
    .string()
    .regex(/^[\w.-]+$/, 'expected the name of a cluster')
    .optional()
    .describe('The cluster of replicas, with one shard, to create replicated tables on.'),
  quorum: z.coerce
    .number()
    .int()
    .min(1)
    .optional()
    .describe('How many replicas must have an insert before it counts as stored. Unset, all of them.'),
  httpPort: z.coerce
    .number()
    .int()
    .min(1)
    .max(65_535)
    .optional()
    .describe('A fixed HTTP port for the embedded ClickHouse.'),
  nativePort: z.coerce
    .number()
    .int()
    .min(1)
    .max(65_535)
    .optional()
    .describe('A fixed native port for the embedded ClickHouse.'),
});

export const querySettings = section({
  timeout: duration('30s').describe('The longest that SQL from people, MCP or the pages may run.'),
  memoryBytes: count(2 * 2 ** 30).describe('The most memory that such a query may use.'),
  rows: count(10_000_000).describe('The most rows that such a query may return.'),
});

export type ClickHouseSettings = z.output<typeof clickhouseSettings>;
export type QuerySettings = z.output<typeof querySettings>;

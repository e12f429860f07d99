import { RE2JS } from 're2js';
import { z } from 'zod';
import { flag, list, section, structured } from '../config/values.ts';
import { KINDS } from './kinds.ts';

const pattern = z.string().superRefine((source, context) => {
  try {
    if (RE2JS.compile(source).matches('')) context.addIssue('expected a pattern that does not match empty text');
  } catch (error) {
    context.addIssue(`expected a pattern in RE2 syntax, which has no look-around or back-references (${error})`);
  }
});

const patternName = z.string().regex(/^[a-z][a-z0-9_]{0,31}$/i, 'expected up to 32 letters, digits and underscores');

export const redactionSettings = section({
  enabled: flag(true).describe(
    'Replaces personal data and secrets with placeholders before a span is stored or sent on.',
  ),
  key: z
    .string()
    .min(1)
    .optional()
    .describe(
      'Keys the hash in placeholders; made once in the data directory, but with Kafka it must be set, the same on every receiver.',
    ),
  kindsOff: list(z.enum(KINDS)).describe(`Built-in kinds to leave in the text: ${KINDS.join(', ')}.`),
  patterns: structured(z.record(patternName, pattern))
    .prefault({})
    .describe('More things to redact, as a map from a placeholder name to a pattern in RE2 syntax.'),
  storeContent: flag(true).describe(
    'When false, messages, tool inputs and results, and documents are replaced by keyed hashes.',
  ),
  contentKeys: list(z.string()).describe('More attributes that hold content, for when `store_content` is false.'),
});

export type RedactionSettings = z.output<typeof redactionSettings>;

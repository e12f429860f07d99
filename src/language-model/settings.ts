import { z } from 'zod';
import { count, duration, section, structured } from '../config/values.ts';

const withoutCredentials = (url: string) => !/^[^/]*\/\/[^/]*@/.test(url);

export const languageModelSettings = section({
  url: z
    .url({ protocol: /^https?$/, error: 'expected a URL such as http://localhost:11434/v1' })
    .refine(withoutCredentials, 'expected a URL without a password; set api_key instead')
    .optional()
    .describe('The base URL of an OpenAI-compatible API that reads the chats. Unset, no text leaves this machine.'),
  name: z.string().min(1).default('gpt-4o-mini').describe('The model to ask for.'),
  apiKey: z
    .string()
    .regex(/^[!-~]+$/, 'expected a key without spaces or line breaks')
    .optional()
    .describe('Sent as a bearer token.'),
  options: structured(z.record(z.string(), z.json()))
    .default({})
    .describe('More fields for each request, such as `{"temperature": 0}`.'),
  concurrency: count(4).describe('The most requests that one process has under way.'),
  timeout: duration('20s').describe('The longest wait for one answer.'),
  maxWait: duration('30s').describe('The longest that a batch of closing sessions waits for all its answers.'),
  maxTurns: count(100).describe('A chat with more turns than this is read offline.'),
});

export type LanguageModelSettings = z.output<typeof languageModelSettings>;

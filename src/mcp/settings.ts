import { z } from 'zod';
import { count, section } from '../config/values.ts';

export const mcpSettings = section({
  replyCharacters: count(20_000)
    .pipe(z.number().min(2000))
    .describe('The most characters in one reply; longer text comes in pages.'),
  exportDir: z
    .string()
    .optional()
    .describe('The only folder that `exportData` writes in. Unset, it is `exports` in the data directory.'),
  exportRuns: count(100_000).describe('The most runs in one file written by `exportData`.'),
});

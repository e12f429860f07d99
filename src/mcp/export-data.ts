import { randomBytes } from 'node:crypto';
import { mkdir, open, rm } from 'node:fs/promises';
import { resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { describeExport, exportLines } from '../export/index.ts';
import { BadRequest, FILTERS, parseRequest, type Source } from '../reading/index.ts';
import { filterNames, filtersArgument } from './list-entities.ts';

export const exportArguments = {
  format: z.enum(['atif', 'chat']).default('atif').describe("ATIF v1.7, or OpenAI's chat messages"),
  filters: filtersArgument(filterNames('runs')),
  file: z
    .string()
    .regex(/^\w[\w.-]{0,99}\.jsonl$/, 'expected a plain file name that ends in .jsonl, with no folder')
    .optional()
    .describe('The name of a new file in the export folder, such as failed-runs.jsonl'),
  limit: z.number().int().min(1).optional().describe('At most this many runs, oldest first'),
};

export async function exportData(
  source: Source,
  { format, filters, file, limit }: z.output<z.ZodObject<typeof exportArguments>>,
  signal: AbortSignal,
): Promise<string> {
  const { dataDir, mcp } = source.settings;
  const { lines, counts } = exportLines(source, {
    format,
    filters: parseRequest(FILTERS.runs, filters),
    limit: Math.min(limit ?? mcp.exportRuns, mcp.exportRuns),
  });
  const folder = mcp.exportDir ?? resolve(dataDir, 'exports');
  const path = resolve(
    folder,
    file ?? `${format}-${new Date().toISOString().slice(0, 10)}-${randomBytes(4).toString('hex')}.jsonl`,
  );
  await mkdir(folder, { recursive: true, mode: 0o700 });
  // `wx` neither replaces a file nor follows a link.
  const handle = await open(path, 'wx', 0o600).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EEXIST' ? new BadRequest(`file: ${file} exists; choose another name`) : error;
  });
  try {
    await pipeline(lines, handle.createWriteStream(), { signal });
  } catch (error) {
    await rm(path, { force: true });
    throw error;
  }
  return `${describeExport(counts)} The file is ${path}, on the machine that runs spanfold.`;
}

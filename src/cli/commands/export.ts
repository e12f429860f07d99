import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import type { Settings } from '../../config/settings.ts';
import { describeExport, type ExportRequest, exportLines } from '../../export/index.ts';
import { FILTERS, openSource, parseRequest } from '../../reading/index.ts';
import { withStore } from '../with-store.ts';

const OPTIONS = FILTERS.runs.extend({ limit: z.coerce.number().int().min(1).optional() });

const snakeCase = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

export function exportRuns(settings: Settings, { format, ...options }: Pick<ExportRequest, 'format'>): Promise<void> {
  const given = Object.fromEntries(Object.entries(options).map(([name, value]) => [snakeCase(name), value]));
  const { limit, ...filters } = parseRequest(OPTIONS, given);
  return withStore(settings, async (store) => {
    const { lines, counts } = exportLines(await openSource(store, settings), { format, filters, limit });
    await pipeline(lines, process.stdout, { end: false });
    process.stderr.write(`${describeExport(counts)}\n`);
  });
}

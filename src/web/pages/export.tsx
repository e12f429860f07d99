import { z } from 'zod';
import { exportLines } from '../../export/index.ts';
import { FILTERS, parseRequest } from '../../reading/index.ts';
import { href, type Query } from '../links.ts';
import { filtersIn, type Visit } from '../visit.ts';

export const EXPORT_PATH = '/runs/export';

const REQUEST = FILTERS.runs.extend({ format: z.enum(['atif', 'chat']) });

export function ExportLinks({ filters }: { filters: Query }) {
  const { sort: _sort, order: _order, limit: _limit, offset: _offset, ...unpaged } = filters;
  return (
    <span class="row">
      <a class="button" href={href(EXPORT_PATH, { ...unpaged, format: 'atif' })}>
        Export ATIF
      </a>
      <a class="button" href={href(EXPORT_PATH, { ...unpaged, format: 'chat' })}>
        Export chat
      </a>
    </span>
  );
}

/** Every run that the filters match, read no faster than the browser takes them. */
export function exportRuns({ source, query }: Visit): Response {
  const { format, ...filters } = parseRequest(REQUEST, filtersIn(query));
  async function* bytes() {
    for await (const line of exportLines(source, { format, filters }).lines) yield Buffer.from(line);
  }
  const headers = {
    'content-type': 'application/jsonl',
    'content-disposition': `attachment; filename="runs-${format}.jsonl"`,
  };
  return new Response(bytes(), { headers });
}

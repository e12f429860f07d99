import { plural } from '../analysis/trajectory/index.ts';
import { type Filters, readRuns, type Source } from '../reading/index.ts';
import { toAtif } from './atif.ts';
import { toChat } from './chat.ts';

const WRITERS = { atif: toAtif, chat: toChat };

export interface ExportRequest {
  format: keyof typeof WRITERS;
  filters: Filters<'runs'>;
  limit?: number | undefined;
}

export interface ExportCounts {
  written: number;
  /** Runs whose spans have expired, or no longer make that run. */
  skipped: number;
  /** More runs match than the limit allows. */
  isCut: boolean;
}

/** One line for each run. `counts` is complete once `lines` has ended. */
export function exportLines(
  source: Source,
  { format, filters, limit }: ExportRequest,
): { lines: AsyncIterable<string>; counts: ExportCounts } {
  const counts = { written: 0, skipped: 0, isCut: false };
  async function* lines() {
    for await (const { run, trajectory } of readRuns(source, filters)) {
      counts.isCut = counts.written === limit;
      if (counts.isCut) return;
      counts[trajectory ? 'written' : 'skipped']++;
      if (trajectory) yield `${JSON.stringify(WRITERS[format](run, trajectory))}\n`;
    }
  }
  return { lines: lines(), counts };
}

export const describeExport = ({ written, skipped, isCut }: ExportCounts): string =>
  [
    `Exported ${plural(written, 'run')}.`,
    ...(skipped > 0 ? [`Left out ${plural(skipped, 'run')} whose spans have expired or changed.`] : []),
    ...(isCut ? ['More runs match than the limit.'] : []),
  ].join(' ');

import { writeFileSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';

type Cell = string | number | undefined;

/** Prints a Markdown table, aligned so that it also reads well on a terminal. */
export function printTable(header: string[], rows: Cell[][]): void {
  const text = (cell: Cell) => (typeof cell === 'number' ? cell.toLocaleString('en') : (cell ?? ''));
  const lines = [header, ...rows.map((row) => row.map(text))];
  const widths = header.map((_, column) => lines.reduce((most, line) => Math.max(most, line[column]?.length ?? 0), 3));
  lines.splice(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  for (const line of lines)
    console.log(`| ${widths.map((width, column) => (line[column] ?? '').padEnd(width)).join(' | ')} |`);
  console.log();
}

function machine() {
  const memory_gib = Math.round(totalmem() / 2 ** 30);
  return { cpu: cpus()[0]?.model, cores: availableParallelism(), memory_gib, node: process.version };
}

export function writeJson(file: string | undefined, figures: object): void {
  if (file) writeFileSync(file, `${JSON.stringify({ ...figures, machine: machine() }, null, 2)}\n`);
}

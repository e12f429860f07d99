import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { ROOT } from '../../benchmarks/harness/paths.ts';
import { type Defer, scratchFolder } from '../../benchmarks/harness/scratch.ts';
import { BIN } from '../../benchmarks/harness/spanfold.ts';

const STORE_THEN_COMMIT = 'commitAfter(handler.take(record),';
const COMMIT_AT_ONCE = 'commitAfter(void handler.take(record),';

/** The command of a copy of the product that commits an offset without waiting for its insert. */
export function buildCommittingEarly(defer: Defer): string {
  const copy = scratchFolder(defer);
  cpSync(join(ROOT, 'dist'), join(copy, 'dist'), { recursive: true });
  for (const name of ['package.json', 'node_modules', 'assets', 'config'])
    symlinkSync(join(ROOT, name), join(copy, name));
  const consumer = join(copy, 'dist', 'kafka', 'consumer.js');
  const code = readFileSync(consumer, 'utf8');
  if (!code.includes(STORE_THEN_COMMIT)) throw new Error(`The consumer has changed: it has no ${STORE_THEN_COMMIT}`);
  writeFileSync(consumer, code.replace(STORE_THEN_COMMIT, COMMIT_AT_ONCE));
  return join(copy, relative(ROOT, BIN));
}

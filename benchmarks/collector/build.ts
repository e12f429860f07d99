import { execFileSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE, ROOT } from '../harness/paths.ts';

const SOURCE = join(ROOT, 'benchmarks', 'collector');
const BINARY = join(CACHE, 'otelcol');

/** The path of the Collector's binary. Building it needs Go, and takes a few minutes the first time. */
export function buildCollector(): string {
  const changed = (file: string) => statSync(join(SOURCE, file)).mtimeMs > statSync(BINARY).mtimeMs;
  if (!existsSync(BINARY) || ['main.go', 'go.mod'].some(changed)) {
    execFileSync('go', ['build', '-o', BINARY, '.'], { cwd: SOURCE, stdio: ['ignore', 'ignore', 'inherit'] });
  }
  return BINARY;
}

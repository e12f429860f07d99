/**
 * Exports every run in some folders of OTLP `.jsonl` files, and checks each with Harbor's own validator.
 * Usage, after a build and `pip install harbor`: [PYTHON=python3.13] tsx test/export/validate-atif.ts FOLDER...
 */
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { product } from '../support/service.ts';

const VALIDATE = `
import json, sys
from harbor.utils.trajectory_validator import TrajectoryValidator
runs = [json.loads(line) for line in sys.stdin.buffer]
invalid = 0
for run in runs:
    validator = TrajectoryValidator()
    if not validator.validate(run):
        invalid += 1
        print(run["trajectory_id"], *validator.get_errors(), sep="\\n  ")
print(f"{len(runs) - invalid} of {sys.argv[1]} stored runs are valid ATIF")
sys.exit(not 0 < len(runs) - invalid == int(sys.argv[1]))
`;

const files = process.argv
  .slice(2)
  .flatMap((folder) => readdirSync(folder).flatMap((file) => (file.endsWith('.jsonl') ? join(folder, file) : [])));
const app = product();
try {
  await app.run('import', ...files);
  const [{ runs }] = await app.query('SELECT count() AS runs FROM agent_runs');
  const { status, error } = spawnSync(process.env.PYTHON ?? 'python3', ['-c', VALIDATE, String(runs)], {
    input: await app.run('export', '--format', 'atif'),
    stdio: ['pipe', 'inherit', 'inherit'],
    env: { ...process.env, HARBOR_TELEMETRY: 'off' },
  });
  if (error) throw error;
  process.exitCode = status ?? 1;
} finally {
  await app.close();
}

// Carries out the Dockerfile's steps with no Docker engine, in clean folders, and uses what they make:
//   npx tsx test/deploy/image-steps.ts
// Base images, the user and file ownership are not tried. Node is the one on PATH.
import assert from 'node:assert/strict';
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { requestOf } from '../forwarding/targets.ts';
import { freePorts } from '../support/kafka/free-ports.ts';
import { postJson, startClickHouse } from '../support/service.ts';
import { imageEnvironment, instructions } from './dockerfile.ts';

const scratch = mkdtempSync(join(tmpdir(), 'spanfold-image-'));
const context = readFileSync('.dockerignore', 'utf8').match(/(?<=^!).*/gm);
const cleanEnvironment = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^SPANFOLD_|^NODE_ENV$/.test(name)),
);

/** A stage's file system is a folder, so an absolute path in a step is moved into it. */
const within = (stage: string, text: string) => text.replace(/(?<=^| )\/(?=app|data|usr)/g, `${join(scratch, stage)}/`);

function build() {
  let stage = '';
  for (const { name, words } of instructions) {
    const workdir = () => join(scratch, stage, 'app');
    if (name === 'FROM') {
      stage = words[2];
      if (existsSync(join(scratch, words[0])))
        execFileSync('cp', ['-a', join(scratch, words[0]), join(scratch, stage)]);
      else for (const folder of ['app', 'usr/local/bin']) mkdirSync(join(scratch, stage, folder), { recursive: true });
    } else if (name === 'COPY') {
      const from = /^--from=(.*)/.exec(words[0])?.[1];
      const destination = words.at(-1);
      for (const source of words.slice(from ? 1 : 0, -1)) {
        assert(from || context.includes(source), `.dockerignore leaves out ${source}`);
        const target = join(workdir(), destination, destination.endsWith('/') ? source : '');
        cpSync(from ? within(from, source) : source, target, { recursive: true, verbatimSymlinks: true });
      }
    } else if (name === 'RUN') {
      const command = within(stage, words.join(' ')).replace(/ -[og] \d+/g, '');
      execFileSync('sh', ['-ec', command], { cwd: workdir(), env: cleanEnvironment, stdio: 'inherit' });
    }
  }
}

/** Starts a target as its container would start, but on free loopback ports, sends it a span and reads that back. */
async function run(stage: string, more: object) {
  const ports = await freePorts(3);
  const local = (text: string) => text.replace(/[\d.]+:(431[789])/, (_, port) => `127.0.0.1:${ports[port - 4317]}`);
  const settings = Object.entries(imageEnvironment).map(([name, value]) => [name, local(within(stage, value))]);
  const env = { ...cleanEnvironment, ...Object.fromEntries(settings), ...more };
  const options = { cwd: join(scratch, stage, 'app'), env };
  const asList = (name: string) =>
    JSON.parse(
      instructions
        .find((step) => step.name === name)
        .words.join(' ')
        .replace(/^[^[]*/, ''),
    );
  const binary = join(scratch, stage, 'usr/local/bin', asList('ENTRYPOINT')[0]);
  const [checker, ...check] = asList('HEALTHCHECK').map(local);
  const isHealthy = () =>
    promisify(execFile)(checker, check, options).then(
      () => true,
      () => false,
    );

  assert(!(await isHealthy()), 'the health check passes with nothing running');
  const child = spawn(binary, asList('CMD'), { ...options, stdio: 'inherit' });
  const exited = once(child, 'exit');
  try {
    for (let tries = 0; !(await isHealthy()); tries++)
      assert(tries < 300 && child.exitCode === null, `${stage} is not healthy`);
    assert.equal((await postJson(local('http://127.0.0.1:4318'), requestOf([stage]))).status, 200);
    assert.equal(
      execFileSync(binary, ['query', 'SELECT name FROM spans', '--format', 'TSV'], options).toString().trim(),
      stage,
    );
  } finally {
    child.kill();
  }
  assert.deepEqual(await exited, [0, null]);
  console.log(
    `${stage} works; its files take ${execFileSync('du', ['-sm', options.cwd]).toString().split('\t')[0]} MB`,
  );
}

try {
  build();
  await run('full', {});
  assert(!existsSync(join(scratch, 'slim/app/node_modules/chdb')));
  const clickhouse = await startClickHouse();
  await run('slim', { SPANFOLD_CLICKHOUSE_URL: clickhouse.url }).finally(clickhouse.stop);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

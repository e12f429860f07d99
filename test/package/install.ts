// Installs the package outside the checkout, from `npm pack` and from a git URL, and uses each: npm run test:package
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { agentTurn, request } from '../support/requests.ts';
import { postJson, product } from '../support/service.ts';

const { folder, environment, close } = product();
const run = (command, args, options = {}) =>
  execFileSync(command, args, { encoding: 'utf8', stdio: ['pipe', 'pipe', 'inherit'], ...options });

function install(name, source) {
  const cwd = join(folder, name);
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), '{"private": true}');
  // Where zstd-napi has no prebuilt binary it is compiled, three times here, and its speed is not under test.
  const env = { ...process.env, CFLAGS: '-O0', CXXFLAGS: '-O0', JOBS: 'max' };
  run('npm', ['install', '--prefer-offline', '--allow-git=all', source], { cwd, env });
  return cwd;
}

async function use(cwd) {
  const bin = join(cwd, 'node_modules/.bin/spanfold');
  const options = { cwd, env: environment({ SPANFOLD_DATA_DIR: '' }) };
  run(bin, ['import', '-'], {
    ...options,
    input: JSON.stringify(request(agentTurn('imported', 0, { 'session.id': 'a' }))),
  });

  const service = spawn(bin, ['start'], options);
  try {
    let urls = {};
    for await (const line of createInterface(service.stderr)) {
      urls = JSON.parse(line);
      if (urls.msg === 'ready') break;
    }
    assert.equal((await postJson(urls.http, request(agentTurn('sent', 0, { 'session.id': 'b' })))).status, 200);
    run(bin, ['flush'], options);
    assert.equal(
      run(bin, ['query', "SELECT count() FROM tasks WHERE intent LIKE '%order%'", '--format', 'TSV'], options),
      '2\n',
    );
    const page = await (await fetch(urls.web)).text();
    const assets = [...page.matchAll(/(?:src|href)="(\/[^"]+\.(?:js|css)[^"]*)"/g)].map(([, path]) => path);
    assert(assets.length > 0, 'the overview loads its styles and scripts');
    for (const path of assets) assert.equal((await fetch(urls.web + path)).status, 200, path);
  } finally {
    if (service.kill()) await once(service, 'exit');
  }
}

try {
  const [{ filename, files }] = JSON.parse(run('npm', ['pack', '--json', '--pack-destination', folder]));
  const unwanted = files.filter(
    ({ path }) => !/^(dist\/.*\.js|assets\/|config\/|package\.json|README\.md|LICENSE|NOTICE)/.test(path),
  );
  assert.deepEqual(unwanted, []);
  const sources = { tarball: join(folder, filename), git: `git+${pathToFileURL(process.cwd())}` };
  for (const [name, source] of Object.entries(sources)) {
    await use(install(name, source));
    console.log(`Installed from ${name}: import, start, flush and query work.`);
  }
} finally {
  await close();
}

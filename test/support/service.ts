import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { useEmbedded } from '../../src/clickhouse/embedded/index.ts';

const BIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
const ANY_PORTS = {
  SPANFOLD_GRPC_LISTEN: '127.0.0.1:0',
  SPANFOLD_HTTP_LISTEN: '127.0.0.1:0',
  SPANFOLD_WEB_LISTEN: '127.0.0.1:0',
};

/** A test must never reach the database or broker that the developer's own environment points to. */
const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('SPANFOLD_')));

/** The built product on a fresh data directory. `close` ends all that was started through it and removes the directory. */
export function product(settings = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'spanfold-test-'));
  const dataDir = join(folder, 'data');
  const environment = (more) => ({ ...inherited, ...ANY_PORTS, SPANFOLD_DATA_DIR: dataDir, ...settings, ...more });
  const cleanups = [];

  /** Runs a command to its end, whatever its exit status. */
  function attempt(args, { env = {}, input = '' } = {}) {
    return new Promise((resolve) => {
      const options = { env: environment(env), maxBuffer: 1 << 30 };
      execFile(process.execPath, [BIN, ...args], options, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, stdout, stderr }),
      ).stdin.end(input);
    });
  }

  async function run(...args) {
    const { status, stdout, stderr } = await attempt(args);
    if (status !== 0) throw new Error(`spanfold ${args[0]} failed: ${stderr}`);
    return stdout;
  }

  async function query(sql) {
    const lines = (await run('query', sql, '--format', 'JSONEachRow')).split('\n');
    return lines.filter(Boolean).map((line) => JSON.parse(line));
  }

  /** Starts the service and resolves, once it is ready, to its `grpc`, `http` and `web` URLs and its controls. */
  async function start({ role = 'receiver,processor,web', env = {} } = {}) {
    const child = spawn(process.execPath, [BIN, 'start', '--role', role], { env: environment(env) });
    const exited = once(child, 'close');
    const stop = async (signal = 'SIGTERM') => {
      child.kill(signal);
      return (await exited)[0];
    };
    cleanups.push(() => stop('SIGKILL'));
    const log = [];
    const ready = await new Promise((resolve, reject) => {
      createInterface(child.stderr).on('line', (line) => {
        log.push(line);
        if (line.includes('"msg":"ready"')) resolve(JSON.parse(line));
      });
      exited.then(() => reject(new Error(`spanfold start ended: ${log.join('\n')}`)));
    });
    return { grpc: ready.grpc, http: ready.http, web: ready.web, log, child, stop };
  }

  async function close() {
    for (const cleanup of cleanups.toReversed()) await cleanup();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }

  return { folder, dataDir, environment, attempt, run, query, start, close, bin: BIN };
}

/** A real ClickHouse by itself, for `SPANFOLD_CLICKHOUSE_URL`. */
export async function startClickHouse() {
  const dataDir = mkdtempSync(join(tmpdir(), 'spanfold-clickhouse-'));
  const engine = await useEmbedded({ dataDir });
  return {
    url: `http://spanfold:${engine.endpoint.writerPassword}@127.0.0.1:${engine.endpoint.httpPort}`,
    engine,
    async stop() {
      await engine.release();
      rmSync(dataDir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** Sends an OTLP/JSON request, given as an object or as text. */
export function postJson(httpUrl, request, headers = {}) {
  return fetch(`${httpUrl}/v1/traces`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body: typeof request === 'string' ? request : JSON.stringify(request),
  });
}

/**
 * The embedded ClickHouse's process. Each process that uses it holds a connection to its lease port,
 * and it ends when the last one closes, so it outlives no user, even one that was killed.
 */
import { writeSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { isMainThread, Worker } from 'node:worker_threads';

const FIRST_USER_TIMEOUT_MS = 60_000;

const { DATA_PATH = '', CONFIG_PATH = '', LEASE_PORT, LEASE_TOKEN = '' } = process.env;

async function runServer(): Promise<void> {
  const { libchdbPath } = await import('chdb/libchdb');
  const { DataType, load, open } = await import('ffi-rs');
  const { confineReading } = await import('./confine.ts');
  const library = 'chdb';
  open({ library, path: libchdbPath() });
  confineReading(DATA_PATH, CONFIG_PATH);
  const neverEnding = 'SELECT count() FROM numbers(1e15) WHERE sleep(3) SETTINGS max_block_size = 1, max_threads = 1';
  const argv = [
    'clickhouse',
    `--path=${DATA_PATH}`,
    `--config-file=${CONFIG_PATH}`,
    `--query=SYSTEM START LISTEN TCP; SYSTEM START LISTEN HTTP; ${neverEnding}`,
  ];
  const result = load({
    library,
    funcName: 'chdb_query_cmdline',
    retType: DataType.External,
    paramsType: [DataType.I32, DataType.StringArray],
    paramsValue: [argv.length, argv],
  });
  const paramsType = [DataType.External];
  throw new Error(
    load({ library, funcName: 'chdb_result_error', retType: DataType.String, paramsType, paramsValue: [result] }),
  );
}

function holdLeases(): void {
  // Every insert is synced before it is acknowledged, so there is nothing to save first.
  const end = () => process.kill(process.pid, 'SIGKILL');
  const unused = setTimeout(end, FIRST_USER_TIMEOUT_MS);
  const users = new Set<Socket>();
  createServer({ allowHalfOpen: true }, (socket) => {
    clearTimeout(unused);
    users.add(socket);
    const release = () => (users.delete(socket) && users.size === 0 ? end() : socket.destroy());
    socket.on('end', release).on('error', release).resume().write(LEASE_TOKEN);
  })
    .on('error', end)
    .listen(Number(LEASE_PORT), '127.0.0.1');
}

if (isMainThread) {
  // The server takes the main thread, and its stack, for good.
  await new Promise((online) => new Worker(new URL(import.meta.url)).once('online', online));
  await runServer().catch((error: Error) => {
    writeSync(2, error.message);
    process.kill(process.pid, 'SIGKILL');
  });
} else holdLeases();

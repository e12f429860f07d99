import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { type EngineAccess, serverConfig } from './server-config.ts';

const ENGINE = fileURLToPath(new URL('../../../dist/clickhouse/embedded/engine.js', import.meta.url));
const POLL_MS = 15;
const GREETING_TIMEOUT_MS = 5000;

/** How to reach a running engine. */
export interface Endpoint extends EngineAccess {
  pid: number;
  leasePort: number;
  leaseToken: string;
}

export interface LaunchOptions {
  folder: string;
  access: EngineAccess;
  readerLimits: Record<string, number>;
}

/** Starts an engine and resolves once it answers. Rejects with its own words when it ends first. */
export async function launch({
  folder,
  access,
  readerLimits,
}: LaunchOptions): Promise<{ endpoint: Endpoint; lease: Socket }> {
  const leaseToken = randomBytes(16).toString('hex');
  const leasePort = await freePort();
  const configName = `config-${leaseToken}.xml`;
  const configPath = join(folder, configName);
  const dataPath = join(folder, 'store');
  mkdirSync(dataPath, { recursive: true, mode: 0o700 });
  writeFileSync(configPath, serverConfig(configName, access, readerLimits), { mode: 0o600 });

  // Detached, so that Ctrl-C reaches only the process that must still drain into it.
  const engine = spawn(process.execPath, [ENGINE], {
    cwd: folder,
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe'],
    env: { DATA_PATH: dataPath, CONFIG_PATH: configPath, LEASE_PORT: String(leasePort), LEASE_TOKEN: leaseToken },
  });
  const endpoint = { ...access, pid: engine.pid as number, leasePort, leaseToken };
  let failure: string | undefined;
  let output = '';
  engine.stderr.setEncoding('utf8').on('data', (text) => {
    output += text;
  });
  engine.once('close', () => {
    failure = output.trim().split('\n')[0] || 'it ended without a word';
  });

  let lease: Socket | undefined;
  try {
    for (; failure === undefined; await sleep(POLL_MS)) {
      lease ??= await takeLease(endpoint);
      if (lease && (await answers(endpoint, configName))) return { endpoint, lease };
    }
    lease?.destroy();
    throw new Error(failure);
  } finally {
    engine.stderr.destroy();
    engine.unref();
    rmSync(configPath, { force: true });
  }
}

/** A connection that keeps the engine running, or undefined when this endpoint's engine is not there. */
export async function takeLease({ leasePort, leaseToken }: Endpoint): Promise<Socket | undefined> {
  const socket = connect(leasePort, '127.0.0.1').setTimeout(GREETING_TIMEOUT_MS, () => socket.destroy());
  const greeting = await new Promise((resolve) =>
    socket.once('data', resolve).on('error', resolve).once('close', resolve),
  );
  if (String(greeting) === leaseToken) return socket.setTimeout(0);
  socket.destroy();
  return undefined;
}

/** By its own greeting, since another engine may have taken the port meanwhile. */
async function answers({ httpPort }: Endpoint, greeting: string): Promise<boolean> {
  const response = await fetch(`http://127.0.0.1:${httpPort}/`).catch(() => undefined);
  return (await response?.text()) === greeting;
}

/** `preferred` if it is free, else any free loopback port. */
export async function freePort(preferred = 0): Promise<number> {
  const server = createServer().listen(preferred, '127.0.0.1');
  try {
    await once(server, 'listening');
    return (server.address() as AddressInfo).port;
  } catch (error) {
    if (preferred === 0) throw error;
    return await freePort();
  } finally {
    await new Promise((closed) => server.close(closed));
  }
}

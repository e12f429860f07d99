import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePorts } from '../../test/support/kafka/free-ports.ts';
import { spawnTethered } from '../../test/support/kafka/tethered.ts';
import { ROOT } from './paths.ts';
import type { Defer } from './scratch.ts';

export type Settings = Record<string, string>;
export type Spanfold = Awaited<ReturnType<typeof startSpanfold>>;

export const BIN = join(ROOT, 'dist', 'cli', 'main.js');
export const TOPIC = 'spanfold-spans';
export const GROUP = 'spanfold';

/** The same everywhere, so that two runs redact a value to the same placeholder. */
const KEY = { SPANFOLD_REDACTION_KEY: 'a key that only measurements and tests use' };

export const kafkaSettings = (brokers: string[]): Settings => ({ SPANFOLD_KAFKA_BROKERS: brokers.join() });

interface Launch {
  role: string;
  settings: Settings;
  nodeFlags?: string[];
  bin?: string;
  onOutput?: (text: string) => void;
}

/** `spanfold start` on ports of its own, which it keeps when restarted. It sees none of this process's environment. */
export async function startSpanfold(defer: Defer, { role, settings, nodeFlags = [], bin = BIN, onOutput }: Launch) {
  const [grpc = '', http = '', web = ''] = (await freePorts(3)).map((port) => `127.0.0.1:${port}`);
  const env = { ...KEY, ...settings, SPANFOLD_GRPC_LISTEN: grpc, SPANFOLD_HTTP_LISTEN: http, SPANFOLD_WEB_LISTEN: web };
  const launch = () => spawnTethered(process.execPath, [...nodeFlags, bin, 'start', '--role', role], { env, onOutput });
  const get = (path: string) => fetch(`http://${web}${path}`, { signal: AbortSignal.timeout(30_000) });
  const isReady = () =>
    get('/readyz').then(
      (reply) => reply.text().then(() => reply.ok),
      () => false,
    );

  const spanfold = {
    grpc,
    http,
    web,
    process: launch(),
    ready: (): Promise<void> => spanfold.process.until(isReady),
    /** Starts it again after it has ended, and does not wait until it is ready. */
    relaunch() {
      spanfold.process = launch();
    },
    /** A metric, added up over its labels. */
    async metric(name: string): Promise<number> {
      const text = await (await get('/metrics')).text();
      const lines = text.matchAll(new RegExp(`^${name}(?:\\{.*\\})? (.+)$`, 'gm'));
      return [...lines].reduce((total, [, value]) => total + Number(value), 0);
    },
  };
  // A profile is only written by a process that exits by itself.
  defer(() => spanfold.process.end(nodeFlags.includes('--cpu-prof') ? 'SIGTERM' : 'SIGKILL'));
  await spanfold.ready();
  return spanfold;
}

/** Runs a command to its end, and returns what it printed. */
export async function runSpanfold(settings: Settings, ...args: string[]): Promise<string> {
  const options = { env: { ...KEY, ...settings }, maxBuffer: 2 ** 29 };
  return (await promisify(execFile)(process.execPath, [BIN, ...args], options)).stdout;
}

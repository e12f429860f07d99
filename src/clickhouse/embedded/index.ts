import { once } from 'node:events';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { privateFolder, storedSecret } from '../../config/data-dir.ts';
import { type Endpoint, freePort, launch, takeLease } from './launch.ts';

/** Another process is starting or ending an engine on this directory, or took a port first. */
const CONTENDED = /Cannot lock file|Address already in use|Listen .* failed|without a word/;
const START_TIMEOUT_MS = 120_000;
const RETRY_MS = 100;

export interface EmbeddedOptions {
  dataDir: string;
  httpPort?: number | undefined;
  nativePort?: number | undefined;
  /** ClickHouse settings that the reading user cannot exceed. */
  readerLimits?: Record<string, number>;
  /** Called when the engine has died and cannot be started again where it was. */
  onLost?: (error: Error) => void;
}

export interface Embedded {
  endpoint: Endpoint;
  url: string;
  /** Resolves once the engine has ended, or is known to be in use by others. */
  release(): Promise<void>;
}

/** The data directory's ClickHouse: the running one, or else a new one. If it dies, it is started again. */
export async function useEmbedded(options: EmbeddedOptions): Promise<Embedded> {
  let { endpoint, lease } = await attach(options);
  const { httpPort, nativePort } = endpoint;
  let released = false;
  let restarting: Promise<void> | undefined;

  async function restart(): Promise<void> {
    ({ endpoint, lease } = await attach({ ...options, httpPort, nativePort }));
    watch();
  }
  const watch = () =>
    lease.once('close', () => {
      if (!released) restarting = restart().catch(options.onLost ?? (() => {}));
    });
  watch();

  return {
    get endpoint() {
      return endpoint;
    },
    url: `http://127.0.0.1:${httpPort}`,
    async release() {
      released = true;
      await restarting;
      if (!lease.closed) await once(lease.end().resume(), 'close').catch(() => {});
    },
  };
}

async function attach(options: EmbeddedOptions): Promise<{ endpoint: Endpoint; lease: Socket }> {
  const folder = privateFolder(join(privateFolder(options.dataDir), 'clickhouse'));
  const endpointPath = join(folder, 'endpoint.json');
  for (const deadline = Date.now() + START_TIMEOUT_MS; ; await sleep(RETRY_MS * (1 + Math.random()))) {
    const last: Endpoint | undefined = existsSync(endpointPath)
      ? JSON.parse(readFileSync(endpointPath, 'utf8'))
      : undefined;
    const lease = last && (await takeLease(last));
    if (lease) return { endpoint: last, lease };

    const access = {
      httpPort: options.httpPort ?? (await freePort(last?.httpPort)),
      nativePort: options.nativePort ?? (await freePort(last?.nativePort)),
      writerPassword: storedSecret(folder, 'writer-password'),
      readerPassword: storedSecret(folder, 'reader-password'),
    };
    try {
      const started = await launch({ folder, access, readerLimits: options.readerLimits ?? {} });
      writeFileSync(`${endpointPath}.new`, JSON.stringify(started.endpoint), { mode: 0o600, flush: true });
      renameSync(`${endpointPath}.new`, endpointPath);
      return started;
    } catch (error) {
      const { message } = error as Error;
      if (!CONTENDED.test(message) || Date.now() > deadline) throw new Error(explain(message));
    }
  }
}

function explain(failure: string): string {
  return /Cannot find (package|module)|libchdb/.test(failure)
    ? 'the embedded ClickHouse is not installed: set SPANFOLD_CLICKHOUSE_URL, or install with optional dependencies'
    : `the embedded ClickHouse did not start: ${failure}`;
}

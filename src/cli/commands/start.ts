import { setFlagsFromString } from 'node:v8';
import type { Settings } from '../../config/settings.ts';
import { causeOf, createLog } from '../../service/log.ts';
import type { Role } from '../../service/roles.ts';
import { type Service, startService } from '../../service/service.ts';
import { isWorker } from '../../service/workers.ts';

/** Under the 10 seconds that container runtimes allow. What is unfinished then was never acknowledged or committed. */
const STOP_DEADLINE_MS = 9000;

export async function start(settings: Settings, roles: readonly Role[]): Promise<void> {
  // V8 counts request buffers against a small heap's limit, and would spend half of a receiver's time on full collections.
  setFlagsFromString('--heap-growing-percent=300');
  const log = createLog(settings.logLevel);
  let service: Service | undefined;

  async function stop(signal: string): Promise<void> {
    log.info({ signal }, 'stopping');
    setTimeout(() => {
      log.warn('stopped before everything had drained; senders and Kafka still hold the rest');
      process.exit(0);
    }, STOP_DEADLINE_MS);
    await service?.stop().catch((error) => log.warn({ cause: causeOf(error) }, 'could not stop cleanly'));
    process.exit(0);
  }
  let stopping: Promise<void> | undefined;
  // npm passes Ctrl-C on, so one key press can arrive twice.
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => (stopping ??= stop(signal)));

  service = await startService(settings, roles, log, (error) => {
    log.error({ cause: causeOf(error) }, 'cannot go on');
    process.exit(1);
  });
  if (isWorker) return;
  log.info({ roles, ...service.urls }, 'ready');
  process.stdout.write(banner(service.urls, roles));
}

function banner({ grpc, http, web }: Service['urls'], roles: readonly Role[]): string {
  const lines = [
    grpc && `Send spans to  ${http}/v1/traces (OTLP/HTTP) or ${grpc} (OTLP/gRPC)`,
    roles.includes('web') ? `Look at them   ${web} (MCP at ${web}/mcp)` : `Health         ${web}/readyz`,
  ];
  return `spanfold is ready.\n${lines.flatMap((line) => (line ? `  ${line}\n` : [])).join('')}`;
}

import cluster, { type Worker } from 'node:cluster';
import { once } from 'node:events';
import type { Settings } from '../config/settings.ts';
import type { Context } from './context.ts';
import type { MetricValues } from './metrics.ts';
import type { OtlpUrls } from './receiving.ts';
import type { Role } from './roles.ts';

export interface WorkerStatus {
  problems: string;
  metrics: MetricValues;
}

export const isWorker = cluster.isWorker;

/** Which roles this process runs, and which it leaves to workers. Without Kafka there is one lane, so one processor. */
export function divideRoles(roles: readonly Role[], { workers, kafka }: Settings): { here: Role[]; inWorkers: Role[] } {
  const isShared = (role: Role) =>
    workers > 1 && (role === 'receiver' || (role === 'processor' && kafka.brokers.length > 0));
  const shared = roles.filter(isShared);
  return isWorker
    ? { here: shared, inWorkers: [] }
    : { here: roles.filter((role) => !isShared(role)), inWorkers: shared };
}

/** Runs this command again in `settings.workers` processes, which share the OTLP ports. */
export async function startWorkers(context: Context, onFatal: (error: Error) => void): Promise<OtlpUrls | undefined> {
  let stopping = false;
  const workers = Array.from({ length: context.settings.workers }, () =>
    cluster.fork().once('exit', () => stopping || onFatal(new Error('a worker process ended'))),
  );
  context.onStop(() => {
    stopping = true;
    return Promise.all(
      workers.filter((worker) => worker.process.kill('SIGTERM')).map((worker) => once(worker, 'exit')),
    );
  });
  const [first] = await Promise.all(workers.map((worker) => once(worker, 'message')));

  const ask = async (worker: Worker): Promise<WorkerStatus> => {
    worker.send('status');
    return (await once(worker, 'message'))[0];
  };
  context.metrics.include(async () => (await Promise.all(workers.map(ask))).map((status) => status.metrics));
  context.readyWhen('workers', async () => {
    const troubled = (await Promise.all(workers.map(ask))).find((status) => status.problems);
    if (troubled) throw new Error(troubled.problems);
  });
  return first?.[0].otlp;
}

/** Tells the main process that this worker has started, and answers its questions from then on. */
export function serveAsWorker(otlp: OtlpUrls | undefined, status: () => Promise<WorkerStatus>): void {
  process.on('message', async () => process.send?.(await status()));
  process.send?.({ otlp });
}

import { getRequestListener } from '@hono/node-server';
import type { Hono } from 'hono';
import type { Logger } from 'pino';
import { collectDefaultMetrics } from 'prom-client';
import { listenerOptions, listenHttp } from '../access/listener.ts';
import { openStore, type Store } from '../clickhouse/store.ts';
import type { Settings } from '../config/settings.ts';
import { type Context, whenReachable } from './context.ts';
import { createMetrics } from './metrics.ts';
import { startPipeline } from './pipeline.ts';
import { type OtlpUrls, prepareReceiver, urlOf } from './receiving.ts';
import type { Role } from './roles.ts';
import { type Checks, problemsOf, statusApp } from './status.ts';
import { divideRoles, isWorker, serveAsWorker, startWorkers } from './workers.ts';

export interface Service {
  /** Where it listens. */
  urls: Partial<OtlpUrls> & { web?: string };
  stop(): Promise<void>;
}

/** Starts the roles. Receivers start last and stop first. `onFatal` is called if the service cannot go on. */
export async function startService(
  settings: Settings,
  roles: readonly Role[],
  log: Logger,
  onFatal: (error: Error) => void,
): Promise<Service> {
  const stops: (() => Promise<unknown>)[] = [];
  const checks: Checks = new Map([['service', () => Promise.reject(new Error('starting'))]]);
  const context: Context = {
    settings,
    log,
    metrics: createMetrics(),
    onStop: (stop) => stops.push(stop),
    readyWhen: (name, check) => checks.set(name, check),
  };
  collectDefaultMetrics({ register: context.metrics.registry, eventLoopMonitoringPrecision: 200 });
  const { here, inWorkers } = divideRoles(roles, settings);
  const startReceiver = here.includes('receiver') ? prepareReceiver(context) : undefined;

  let pages: Hono | undefined;
  const web = isWorker ? undefined : await listenWeb(context, roles, checks, () => pages);
  const needsStore = settings.kafka.brokers.length === 0 || here.some((role) => role !== 'receiver');
  const store = needsStore ? await startStore(context, onFatal) : undefined;
  const sink = await startPipeline(context, here, store);
  const otlp = inWorkers.length > 0 ? await startWorkers(context, onFatal) : sink && (await startReceiver?.(sink));
  if (store && web && roles.includes('web')) {
    const { webApp } = await import('../web/app.ts');
    pages = await webApp(store, settings, log, otlp?.http);
  }
  checks.delete('service');
  if (isWorker)
    serveAsWorker(otlp, async () => ({ problems: await problemsOf(checks), metrics: await context.metrics.values() }));

  return {
    urls: { ...otlp, ...(web && { web }) },
    async stop() {
      checks.set('service', () => Promise.reject(new Error('stopping')));
      for (const stop of stops.toReversed()) await stop();
    },
  };
}

async function startStore(context: Context, onLost: (error: Error) => void): Promise<Store> {
  const store = await whenReachable('ClickHouse', context.log, () => openStore(context.settings, onLost));
  context.onStop(store.close);
  context.readyWhen('ClickHouse', () => store.db.now());
  return store;
}

async function listenWeb(
  { settings, metrics }: Context,
  roles: readonly Role[],
  checks: Checks,
  pages: () => Hono | undefined,
): Promise<string> {
  const options = listenerOptions(roles.includes('web') ? 'read' : 'status', settings.web.listen, settings);
  const { port } = await listenHttp(
    getRequestListener(statusApp(metrics, checks, options.guard, pages).fetch),
    options,
  );
  return urlOf(options, port);
}

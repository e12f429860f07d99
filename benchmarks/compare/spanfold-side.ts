import { setTimeout as sleep } from 'node:timers/promises';
import { sessionSettings } from '../../src/sessions/settings.ts';
import type { ClickHouse } from '../harness/clickhouse.ts';
import { finishedChildrenCpuSeconds } from '../harness/proc.ts';
import { scratchFolder, waitFor } from '../harness/scratch.ts';
import { GROUP, kafkaSettings, runSpanfold, type Settings, startSpanfold, TOPIC } from '../harness/spanfold.ts';
import type { Expected, Side } from './side.ts';

export interface SpanfoldOptions {
  embedded?: boolean;
  /** A folder for a CPU profile of each process and thread. */
  profile?: string | undefined;
  /** Settings to try in place of the defaults. The two that the clock compresses are given as they would be live. */
  settings?: Settings;
}

/** Default settings, except that the idle time and the time between sweeps shrink as the traffic's clock does. */
export function spanfoldSide({ embedded = false, profile, settings: tried = {} }: SpanfoldOptions): Side {
  const live = sessionSettings.parse({
    idle: tried.SPANFOLD_SESSION_IDLE,
    sweepInterval: tried.SPANFOLD_SESSION_SWEEP_INTERVAL,
  });

  return async ({ defer, broker, clickhouse, speed }) => {
    const idle = Math.ceil(live.idle / speed);
    const settings = {
      ...tried,
      SPANFOLD_SESSION_IDLE: `${idle}ms`,
      SPANFOLD_SESSION_SWEEP_INTERVAL: `${Math.ceil(live.sweepInterval / speed)}ms`,
      SPANFOLD_DATA_DIR: embedded ? clickhouse.dataDir : scratchFolder(defer),
      ...(!embedded && { ...kafkaSettings(broker.cluster.brokers), ...clickhouse.settings() }),
    };
    let waves = 0;
    const start = (role: string) =>
      startSpanfold(defer, {
        role,
        settings,
        nodeFlags: profile ? ['--cpu-prof', `--cpu-prof-dir=${profile}/${role}`] : [],
        onOutput(text) {
          waves += text.split('closed idle sessions').length - 1;
        },
      });
    const processor = embedded ? undefined : await start('processor');
    const receiver = await start(embedded ? 'receiver,processor,web' : 'receiver');

    async function flush(): Promise<number> {
      const before = finishedChildrenCpuSeconds();
      await runSpanfold(settings, 'flush');
      return finishedChildrenCpuSeconds() - before;
    }
    let last = { flushSeconds: 0, waves: 0 };

    return {
      address: receiver.grpc,
      pids: { receiver: receiver.process.pid, ...(processor && { processor: processor.process.pid }) },
      async stored() {
        // An offset is committed only after its insert; without Kafka, so is the reply.
        if (!embedded)
          await waitFor('the topic to be stored', async () => (await broker.topics.lag(TOPIC, GROUP)) === 0);
      },
      async finish() {
        await sleep(idle);
        await sessionsClosed(clickhouse);
        last = { flushSeconds: await flush(), waves };
        waves = 0;
      },
      // No process's start-up is counted, and a second flush has nothing else to do.
      epilogue: async () => ({
        cpuSeconds: { flush: Math.max(0, last.flushSeconds - (await flush())) },
        waves: last.waves,
      }),
      rows: () => countRows(clickhouse),
    };
  };
}

export function sessionsClosed(clickhouse: ClickHouse): Promise<void> {
  const open = () => clickhouse.number('SELECT count() FROM spanfold.open_sessions');
  return waitFor('sessions to close', async () => (await open()) === 0, { everyMs: 1000 });
}

export async function countRows(clickhouse: ClickHouse): Promise<Expected> {
  const count = (table: string) => clickhouse.number(`SELECT count() FROM spanfold.${table}`);
  return { spans: await count('spans'), sessions: await count('sessions'), runs: await count('agent_runs') };
}

import type { ClickHouse } from '../../benchmarks/harness/clickhouse.ts';
import type { Defer } from '../../benchmarks/harness/scratch.ts';
import type { Spanfold } from '../../benchmarks/harness/spanfold.ts';
import type { Database } from '../../src/clickhouse/database.ts';
import type { Random } from '../../src/demo/tracing/random.ts';

export const IDLE_MS = 2000;

export interface Fault {
  name: string;
  /** How many times it is in each round of faults. */
  weight: number;
  /** Does the damage, and resolves once what it stopped has been started again. */
  inject(random: Random): Promise<void>;
}

/** A deployment, and what can be done to it. */
export interface Rig {
  /** Where it takes OTLP over gRPC. */
  addresses: string[];
  /** The faults of one list happen one after another; the lists run side by side, so their faults overlap. */
  faultLists: Fault[][];
  /** Resolves once all that it acknowledged is in ClickHouse. */
  drained(): Promise<ClickHouse>;
  /** What went wrong that the tables do not show. */
  problems(): Promise<string[]>;
  settings: Record<string, string>;
}

export interface Bench {
  defer: Defer;
  /** How many attempts to send have failed so far. */
  refusals(): number;
  /** Told how long a process took to exit after SIGTERM. */
  onDrain(seconds: number): void;
}

export async function restart(spanfold: Spanfold): Promise<void> {
  await spanfold.process.end();
  spanfold.relaunch();
  await spanfold.ready();
}

export async function terminate(spanfold: Spanfold, { onDrain }: Bench): Promise<void> {
  const began = performance.now();
  const code = await spanfold.process.end('SIGTERM');
  if (code !== 0) throw new Error(`Exit code ${code} after SIGTERM:\n${spanfold.process.output().slice(-2000)}`);
  onDrain((performance.now() - began) / 1000);
}

/**
 * While `during` runs, ClickHouse's own check before each insert finds too little free space. The threshold is raised
 * in place of filling the disk, which would need root or hurt everything else on the machine.
 */
export async function withFullDisk(database: Database, during: () => Promise<unknown>): Promise<void> {
  const tables = await database.rows<{ name: string }>(
    "SELECT name FROM system.tables WHERE database = 'spanfold' AND engine LIKE '%MergeTree'",
  );
  async function requireFree(bytes: number) {
    for (const { name } of tables) {
      await database.command(
        `ALTER TABLE spanfold.${name} MODIFY SETTING min_free_disk_bytes_to_perform_insert = ${bytes}`,
      );
    }
  }
  await requireFree(Number.MAX_SAFE_INTEGER);
  await during();
  await requireFree(0);
}

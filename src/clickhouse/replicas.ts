import { type Connection, DATABASE, Database } from './database.ts';
import type { ClickHouseSettings } from './settings.ts';

/** Less than a request may take, so that a missing replica is reported in ClickHouse's own words. */
const QUORUM_TIMEOUT_MS = 60_000;

/**
 * What a writer adds on a cluster. An insert returns once every replica has it, so any of them can answer the next read.
 * A majority would need sequential reads, and with those ClickHouse refuses an insert while another is under way.
 */
export async function replicatedWriting(
  connection: Connection,
  { cluster, quorum }: Pick<ClickHouseSettings, 'cluster' | 'quorum'>,
): Promise<Connection['settings']> {
  const server = new Database(connection, 'system');
  const [found] = await server
    .rows<{ replicas: number; shards: number; engine: string }>(
      `SELECT count() AS replicas, uniqExact(shard_num) AS shards,
        (SELECT any(engine) FROM databases WHERE name = '${DATABASE}') AS engine
      FROM clusters WHERE cluster = {cluster:String}`,
      { cluster },
    )
    .finally(() => server.close());
  if (!found?.replicas) throw new Error(`it has no cluster named ${cluster}`);
  if (found.shards > 1) throw new Error(`the cluster ${cluster} has ${found.shards} shards, and must have one`);
  if (quorum && quorum > found.replicas)
    throw new Error(`clickhouse.quorum is ${quorum}, and the cluster ${cluster} has ${found.replicas} replicas`);
  if (found.engine && found.engine !== 'Replicated')
    throw new Error(`the database ${DATABASE} exists and is not Replicated, so it cannot be used with a cluster`);
  return {
    insert_quorum: String(quorum ?? found.replicas),
    insert_quorum_parallel: 1,
    insert_quorum_timeout: QUORUM_TIMEOUT_MS,
    alter_sync: '2',
    // Replicated tables refuse a deletion with a subquery. Those of `forget` are fixed lists, the same on every replica.
    allow_nondeterministic_mutations: 1,
  };
}

/** A migration's statement for a cluster. Newer servers ignore `insert_deduplicate`, so the table itself keeps repeats. */
export function replicated(statement: string): string {
  return statement.replace(
    /ENGINE = (\w*MergeTree.*?)SETTINGS /s,
    'ENGINE = Replicated$1SETTINGS replicated_deduplication_window = 0, ',
  );
}

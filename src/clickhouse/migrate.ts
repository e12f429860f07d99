import { setTimeout as sleep } from 'node:timers/promises';
import { ClickHouseError } from '@clickhouse/client';
import { type Connection, DATABASE, Database } from './database.ts';
import { MIGRATIONS } from './migrations/index.ts';
import { DURABLE } from './migrations/migration.ts';
import { replicated } from './replicas.ts';

const NOT_CREATED = new Set(['UNKNOWN_DATABASE', 'UNKNOWN_TABLE']);
const ATTEMPTS = 6;

/**
 * Brings the tables up to date. It takes no lock, which a killed process could leave behind:
 * every statement is safe to repeat, and one that collides with another process's is tried again.
 */
export async function migrate(db: Database, connection: Connection, cluster: string | undefined): Promise<void> {
  let applied = await appliedVersions(db);
  if (MIGRATIONS.every(({ version }) => applied.has(version))) return;

  const run = (statement: string) => persist(() => db.command(cluster ? replicated(statement) : statement));
  await createDatabase(connection, cluster);
  await run(`CREATE TABLE IF NOT EXISTS migrations (version UInt32, name String, time DateTime('UTC') DEFAULT now())
    ENGINE = ReplacingMergeTree ORDER BY version SETTINGS ${DURABLE}`);
  for (const { version, name, statements } of MIGRATIONS) {
    applied = await appliedVersions(db);
    if (applied.has(version)) continue;
    for (const statement of statements) await run(statement);
    await persist(() => db.insert('migrations', [{ version, name }]));
  }
}

async function appliedVersions(db: Database): Promise<Set<number>> {
  try {
    return new Set((await db.rows<{ version: number }>('SELECT version FROM migrations')).map((row) => row.version));
  } catch (error) {
    if (error instanceof ClickHouseError && NOT_CREATED.has(error.type ?? '')) return new Set();
    throw error;
  }
}

async function createDatabase(connection: Connection, cluster: string | undefined): Promise<void> {
  const server = new Database(connection, 'system');
  const everywhere = `ON CLUSTER '${cluster}' ENGINE = Replicated('/clickhouse/databases/${DATABASE}', '1', '{replica}')`;
  try {
    // An operator may have created it, and not given us the right to.
    const [found] = await server.rows<{ result: number }>(`EXISTS DATABASE ${DATABASE}`);
    if (!found?.result)
      await persist(() => server.command(`CREATE DATABASE IF NOT EXISTS ${DATABASE} ${cluster ? everywhere : ''}`));
  } finally {
    await server.close();
  }
}

async function persist(action: () => Promise<void>): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await action();
    } catch (error) {
      if (attempt === ATTEMPTS || !(error instanceof ClickHouseError)) throw error;
      await sleep(attempt * 100 * (1 + Math.random()));
    }
  }
}

import { createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { ClickHouseError } from '@clickhouse/client';
import { type Connection, DATABASE, Database } from './database.ts';
import { useEmbedded } from './embedded/index.ts';
import { READER, STRICT_READER, WRITER } from './embedded/server-config.ts';
import { migrate } from './migrate.ts';
import { replicatedWriting } from './replicas.ts';
import type { ClickHouseSettings, QuerySettings } from './settings.ts';

/** ClickHouse's defaults for these have changed between releases, so none is left to them. */
const FORMATS = { output_format_json_quote_64bit_integers: 0, input_format_import_nested_json: 1 } as const;
const WRITING = {
  ...FORMATS,
  async_insert: 0,
  // Every table takes a repeated row well, and one dropped as a repeat would never reach the materialized views.
  insert_deduplicate: 0,
  input_format_skip_unknown_fields: 0,
  max_partitions_per_insert_block: '0',
  max_query_size: String(1 << 30),
  lightweight_deletes_sync: '2',
} as const;

export interface StoreSettings {
  dataDir: string;
  clickhouse: ClickHouseSettings;
  query: QuerySettings;
}

export interface Reader {
  db: Database;
  /** False when no reading user could be had, so queries run read-only but with the writing user's reach. */
  isConfined: boolean;
}

export interface Store {
  db: Database;
  connection: Connection;
  /** For SQL from people, MCP and pages: read-only, and within the limits. */
  reader(): Promise<Reader>;
  /** How other programs can read the embedded ClickHouse; undefined when it is not in use. */
  embedded: { httpPort: number; nativePort: number; user: string; password: string } | undefined;
  close(): Promise<void>;
}

/** ClickHouse, embedded or not, with its tables up to date. */
export async function openStore(settings: StoreSettings, onLost?: (error: Error) => void): Promise<Store> {
  const { dataDir, clickhouse, query } = settings;
  const readerLimits = {
    max_execution_time: Math.ceil(query.timeout / 1000),
    max_memory_usage: query.memoryBytes,
    max_result_rows: query.rows,
  };
  const engine = clickhouse.url
    ? undefined
    : await useEmbedded({ ...clickhouse, dataDir, readerLimits, ...(onLost && { onLost }) });
  const connection: Connection = engine
    ? { url: engine.url, username: WRITER, password: engine.endpoint.writerPassword, settings: WRITING }
    : await externalConnection(clickhouse);
  const db = new Database(connection);
  const embedded = engine && {
    httpPort: engine.endpoint.httpPort,
    nativePort: engine.endpoint.nativePort,
    user: READER,
    password: engine.endpoint.readerPassword,
  };

  async function openReader(): Promise<Reader> {
    if (embedded) return confined({ ...connection, username: STRICT_READER, password: embedded.password });
    const { readerUser, readerPassword } = clickhouse;
    const login = readerUser
      ? { username: readerUser, password: readerPassword }
      : await createReader(db, connection, clickhouse);
    return { db: await readOnly({ ...connection, ...login }, readerLimits), isConfined: login !== undefined };
  }

  let reader: Reader | undefined;
  const close = async () => {
    await Promise.all([db.close(), reader?.db.close()]);
    await engine?.release();
  };
  try {
    await migrate(db, connection, clickhouse.cluster);
  } catch (error) {
    await close();
    throw failureAt(connection, error);
  }
  return { db, connection, embedded, close, reader: async () => (reader ??= await openReader()) };
}

const confined = (connection: Connection): Reader => ({
  db: new Database({ ...connection, settings: {} }),
  isConfined: true,
});

/** Sets as much as the user's profile allows: with `readonly = 1` nothing, with 2 all but `readonly` itself. */
async function readOnly(connection: Connection, limits: Record<string, number>): Promise<Database> {
  const plain = new Database({ ...connection, settings: {} });
  const [profile] = await plain
    .rows<{ level: number }>("SELECT toUInt8(getSetting('readonly')) AS level")
    .finally(() => plain.close());
  const settings = profile?.level === 1 ? {} : { ...FORMATS, ...limits, ...(!profile?.level && { readonly: '1' }) };
  return new Database({ ...connection, settings });
}

const failureAt = ({ url }: Connection, error: unknown) =>
  new Error(`ClickHouse at ${url}: ${(error as Error).message || (error as NodeJS.ErrnoException).code}`);

async function externalConnection(clickhouse: ClickHouseSettings): Promise<Connection> {
  const { url, user, password, caFile, cluster } = clickhouse;
  const address = new URL(url as string);
  const connection = {
    url: address.origin,
    username: decodeURIComponent(address.username) || user || 'default',
    password: decodeURIComponent(address.password) || password || '',
    ca: caFile && readFileSync(caFile, 'utf8'),
    settings: WRITING,
  };
  if (!cluster) return connection;
  try {
    return { ...connection, settings: { ...WRITING, ...(await replicatedWriting(connection, clickhouse)) } };
  } catch (error) {
    throw failureAt(connection, error);
  }
}

/** Its password follows from the writing user's, so every process knows it and nobody else does. */
async function createReader(db: Database, writer: Connection, { cluster }: ClickHouseSettings) {
  if (writer.password === '') return undefined;
  // Anyone could work this password out, and a writer without one is usually let in from a few hosts only.
  if (!writer.password) return undefined;
  const password = createHmac('sha256', writer.password).update(`${READER} of ${writer.username}`).digest('hex');
  const username = `${READER}_${createHmac('sha256', password).digest('hex').slice(0, 8)}`;
  const everywhere = cluster ? `ON CLUSTER '${cluster}'` : '';
  try {
    await db.command(
      `CREATE USER IF NOT EXISTS ${username} ${everywhere} IDENTIFIED WITH sha256_password BY '${password}'`,
    );
    await db.command(`GRANT ${everywhere} SELECT, SHOW ON ${DATABASE}.* TO ${username}`);
    return { username, password };
  } catch (error) {
    if (error instanceof ClickHouseError) return undefined;
    throw error;
  }
}

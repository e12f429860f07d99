import { Database } from '../../src/clickhouse/database.ts';
import { useEmbedded } from '../../src/clickhouse/embedded/index.ts';
import { READER, WRITER } from '../../src/clickhouse/embedded/server-config.ts';
import { freePorts } from '../../test/support/kafka/free-ports.ts';
import { type Defer, scratchFolder, waitFor } from './scratch.ts';

export type ClickHouse = Awaited<ReturnType<typeof startClickHouse>>;

const QUIET_MS = 5000;

/**
 * A ClickHouse server that this process keeps alive. Given a data directory, it is the one that an embedded spanfold on
 * that directory will use.
 */
export async function startClickHouse(defer: Defer, dataDir = scratchFolder(defer)) {
  const [httpPort = 0, nativePort = 0] = await freePorts(2);
  const start = () => useEmbedded({ dataDir, httpPort, nativePort });
  let server = await start();
  defer(() => server.release());
  const { writerPassword, readerPassword } = server.endpoint;
  const connection = { url: server.url, username: WRITER, password: writerPassword, settings: {} };
  const database = new Database(connection, 'system');
  const tables = new Database(connection);
  defer(() => Promise.all([database.close(), tables.close()]));

  async function number(query: string): Promise<number> {
    const [row = {}] = await database.rows<object>(query);
    return Number(Object.values(row)[0]);
  }

  return {
    dataDir,
    httpPort: server.endpoint.httpPort,
    nativePort: server.endpoint.nativePort,
    user: WRITER,
    password: writerPassword,
    /** The settings that point spanfold at this server, or at a proxy in front of it. */
    settings: (port = server.endpoint.httpPort) => ({
      SPANFOLD_CLICKHOUSE_URL: `http://${WRITER}:${writerPassword}@127.0.0.1:${port}`,
      SPANFOLD_CLICKHOUSE_READER_USER: READER,
      SPANFOLD_CLICKHOUSE_READER_PASSWORD: readerPassword,
    }),
    pid: () => server.endpoint.pid,
    /** Starts in `system`, so it works before spanfold has made its tables. */
    database,
    tables,
    number,
    /** The server answers its last user's leaving with `kill -9`, so this saves nothing first. */
    kill: () => server.release(),
    async restart() {
      server = await start();
    },
    /** Resolves once no merge has run, and no part has appeared, for some seconds. */
    async mergesSettled() {
      let last = Number.NaN;
      let since = Date.now();
      await waitFor(
        'merges to settle',
        async () => {
          const parts = await number(
            'SELECT if((SELECT count() FROM merges) > 0, -1, sum(cityHash64(table, name) % 1000000)) FROM parts WHERE active',
          );
          if (parts < 0 || parts !== last) since = Date.now();
          last = parts;
          return Date.now() - since >= QUIET_MS;
        },
        { everyMs: 1000 },
      );
    },
    /** Every table of every database, with its indexes. */
    async bytesByTable(): Promise<Record<string, number>> {
      const rows = await database.rows<{ table: string; bytes: string }>(
        "SELECT table, sum(bytes_on_disk) AS bytes FROM parts WHERE active AND database != 'system' GROUP BY table",
      );
      return Object.fromEntries(rows.map(({ table, bytes }) => [table, Number(bytes)]));
    },
  };
}

import { Readable } from 'node:stream';
import { type ClickHouseClient, type ClickHouseSettings, createClient, type Logger } from '@clickhouse/client';

export const DATABASE = 'spanfold';

const REQUEST_TIMEOUT_MS = 120_000;
/** Half a surrogate pair, as `JSON.stringify` writes it. ClickHouse would refuse the whole insert for one. */
const LONE_SURROGATE = /\\\\|\\ud[89a-f][\da-f]{2}/g;

export type Parameters = Record<string, unknown>;

export interface Connection {
  url: string;
  username: string;
  password: string;
  /** A PEM authority to trust. */
  ca?: string | undefined;
  settings: ClickHouseSettings;
}

/** The client logs each failure that it also throws, and may quote the query. */
class SilentLogger implements Logger {
  trace(): void {}
  debug(): void {}
  info(): void {}
  warn(): void {}
  error(): void {}
}

/** ClickHouse as one user sees it. Values go in as `{name:Type}` parameters, never as SQL text. */
export class Database {
  private readonly client: ClickHouseClient;

  constructor({ url, username, password, ca, settings }: Connection, database = DATABASE) {
    this.client = createClient({
      url,
      username,
      password,
      database,
      application: 'spanfold',
      request_timeout: REQUEST_TIMEOUT_MS,
      clickhouse_settings: settings,
      use_multipart_params_auto: true,
      log: { LoggerClass: SilentLogger },
      ...(ca && { tls: { ca_cert: Buffer.from(ca) } }),
    });
  }

  async rows<Row>(query: string, parameters: Parameters = {}): Promise<Row[]> {
    const result = await this.client.query({ query, query_params: parameters, format: 'JSONEachRow' });
    return result.json<Row>();
  }

  async command(query: string, parameters: Parameters = {}): Promise<void> {
    await this.client.command({ query, query_params: parameters, clickhouse_settings: { wait_end_of_query: 1 } });
  }

  /** The result in any ClickHouse format, as it arrives. If it is held to its end, a late failure still has its cause. */
  async stream(query: string, format: string, parameters: Parameters = {}, isHeldToEnd = false): Promise<Readable> {
    const settings = { default_format: format, ...(isHeldToEnd && { wait_end_of_query: 1 }) } as ClickHouseSettings;
    return (await this.client.exec({ query, query_params: parameters, clickhouse_settings: settings })).stream;
  }

  /** The whole result as RowBinary. It is sent only once complete, so a failure cannot pass for its end. */
  async rowBinary(query: string, parameters: Parameters = {}): Promise<Buffer> {
    const settings = { wait_end_of_query: 1, buffer_size: String(1 << 30) } as ClickHouseSettings;
    const { stream } = await this.client.exec({
      query: `${query} FORMAT RowBinary`,
      query_params: parameters,
      clickhouse_settings: settings,
    });
    return Buffer.concat(await stream.toArray());
  }

  /** Each key of a row is a column. A `Nested` column takes an object of arrays. */
  async insert(table: string, rows: readonly object[]): Promise<void> {
    if (rows.length === 0) return;
    const lines = rows.map((row) => JSON.stringify(row)).join('\n');
    const repair = (found: string) => (found === '\\\\' ? found : '\ufffd');
    const wellFormed = lines.includes('\\ud') ? lines.replace(LONE_SURROGATE, repair) : lines;
    await this.insertEncoded(`${table} FORMAT JSONEachRow`, [Buffer.from(wellFormed)]);
  }

  /** `target` is a table, its columns and a format. */
  async insertEncoded(target: string, chunks: readonly Buffer[]): Promise<void> {
    const { stream } = await this.client.exec({
      query: `INSERT INTO ${target}`,
      values: Readable.from(chunks, { objectMode: false }),
      clickhouse_settings: { wait_end_of_query: 1 },
    });
    await stream.toArray();
  }

  /** The server's clock in microseconds: the one clock that all processes share. */
  async now(): Promise<number> {
    const [row] = await this.rows<{ now: string }>('SELECT toUnixTimestamp64Micro(now64(6)) AS now');
    return Number(row?.now);
  }

  close(): Promise<void> {
    return this.client.close();
  }
}

/**
 * A table of the product's own numbers and hex ids, to use in a query: `IN (${valueTable('id UInt64', rows)})`.
 * Parameters cannot be this long. Never pass users' text.
 */
export function valueTable(structure: string, rows: Iterable<string | number>): string {
  const lines = [...rows].join('\n');
  if (/[^\w\t\n-]/.test(lines)) throw new Error('a value table holds only numbers and ids');
  if (lines === '') return `SELECT * FROM null('${structure}')`;
  return `SELECT * FROM format(TSV, '${structure}', '${lines}')`;
}

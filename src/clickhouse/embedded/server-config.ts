import { hash } from 'node:crypto';
import { DATABASE } from '../database.ts';

export const WRITER = 'spanfold';
/** For other programs, such as Grafana. */
export const READER = 'spanfold_reader';
/** For SQL that comes through us. It has the reader's password, and cannot change settings. */
export const STRICT_READER = 'spanfold_query';

/** What Grafana's client asks for with its default timeout. */
const GRAFANA_SECONDS = 65;

export interface EngineAccess {
  httpPort: number;
  nativePort: number;
  writerPassword: string;
  readerPassword: string;
}

/** The embedded server's one configuration file, which also holds its users. Every value is a number or our own name. */
export function serverConfig(fileName: string, access: EngineAccess, readerLimits: Record<string, number>): string {
  const limits = (render: (limit: number, name: string) => string) =>
    Object.entries(readerLimits)
      .map(([name, limit]) => `<${name}>${render(limit, name)}</${name}>`)
      .join('');
  const hashed = (password: string) => `<password_sha256_hex>${hash('sha256', password)}</password_sha256_hex>`;
  const user = (name: string, login: string, profile: string, grant: string) => `
    <${name}>
      ${login}<networks><ip>127.0.0.1</ip></networks>
      <profile>${profile}</profile><grants><query>GRANT ${grant}</query></grants>
    </${name}>`;
  return `<clickhouse>
  <listen_host>127.0.0.1</listen_host>
  <http_port>${access.httpPort}</http_port>
  <tcp_port>${access.nativePort}</tcp_port>
  <http_server_default_response>${fileName}</http_server_default_response>
  <timezone>UTC</timezone>
  <users_config>${fileName}</users_config>
  <mark_cache_size>${256 << 20}</mark_cache_size>
  <background_pool_size>4</background_pool_size>
  <background_merges_mutations_concurrency_ratio>8</background_merges_mutations_concurrency_ratio>
  <background_schedule_pool_size>8</background_schedule_pool_size>
  <!-- chdb ignores a write that fails, so inserts and merges must be refused well before the disk is full. -->
  <storage_configuration>
    <disks><default><keep_free_space_bytes>${512 << 20}</keep_free_space_bytes></default></disks>
  </storage_configuration>
  <profiles>
    <default/>
    <!-- The boot query must log in as default with no password. It never ends, so nobody can follow it. -->
    <boot><max_sessions_for_user>1</max_sessions_for_user></boot>
    <!-- Level 2 lets a client such as Grafana change settings, and the constraints keep it within the limits. -->
    <reader>
      <readonly>2</readonly>${limits((limit) => String(limit))}
      <constraints>${limits((limit, name) => `<min>1</min><max>${name === 'max_execution_time' ? Math.max(limit, GRAFANA_SECONDS) : limit}</max>`)}</constraints>
    </reader>
    <strict><readonly>1</readonly>${limits((limit) => String(limit))}</strict>
  </profiles>
  <users>
    ${user('default', '<password/>', 'boot', 'SYSTEM LISTEN ON *.*')}
    ${user(WRITER, hashed(access.writerPassword), 'default', 'ALL ON *.*')}
    ${user(READER, hashed(access.readerPassword), 'reader', `SELECT, SHOW ON ${DATABASE}.*`)}
    ${user(STRICT_READER, hashed(access.readerPassword), 'strict', `SELECT, SHOW ON ${DATABASE}.*`)}
  </users>
</clickhouse>`;
}

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { SETTING_KEYS } from '../../src/config/keys.ts';
import { loadSettings } from '../../src/config/load.ts';

const folder = mkdtempSync(join(tmpdir(), 'spanfold-config-'));
afterAll(() => rmSync(folder, { recursive: true }));

function load(yaml, environment = {}, dataDir = undefined) {
  const config = join(folder, 'settings.yaml');
  writeFileSync(config, yaml);
  return loadSettings({ config, dataDir }, environment);
}

const YAML =
  '# Ours\ndata_dir: /from/file\nsession:\n  idle: 2s\nkafka:\n  brokers: [a:1, b:2]\n  partitions: 3\nredaction:\n  key: 0012345\n';

test('the command line wins over the environment, and that over the file', () => {
  const settings = load(
    YAML,
    { SPANFOLD_SESSION_IDLE: '1h', SPANFOLD_DATA_DIR: '/from/environment', SPANFOLD_RETENTION: '' },
    '/from/flag',
  );
  expect(settings).toMatchObject({
    dataDir: '/from/flag',
    retention: 90 * 86_400_000,
    session: { idle: 3_600_000 },
    kafka: { brokers: ['a:1', 'b:2'], partitions: 3 },
    redaction: { key: '0012345' },
  });
});

test.each([
  ['a byte-order mark and CRLF', `\ufeff${YAML.replaceAll('\n', '\r\n')}`],
  ['bare carriage returns', YAML.replaceAll('\n', '\r')],
  ['a document marker and blanks at line ends', `---\n${YAML.replaceAll('\n', '  \n')}\n\n`],
  ['a section with all its keys commented out', `${YAML}clickhouse:\n  # url: http://localhost:8123\n`],
])('a file with %s reads the same', (_, yaml) => {
  expect(load(yaml)).toEqual(load(YAML));
});

test.each([
  ['session:\n  idel: 2s', {}, /session\.idel in .*settings\.yaml is no setting; the nearest is session\.idle/],
  ['session:\n  idle: 30', {}, /session\.idle in .*: expected a time with its unit/],
  ['session: 30m', {}, /session in .* must be a map/],
  ['- a', {}, /settings\.yaml must be a map/],
  ['session:\n\tidle: 2s', {}, /Tabs .* line 2/],
  ['retention: 1d\nretention: 2d', {}, /unique at line 2/],
  [Buffer.from(`\ufeff${YAML}`, 'utf16le'), {}, /UTF-16/],
  ['', { SPANFOLD_KAFKA_BROKER: 'a:1' }, /SPANFOLD_KAFKA_BROKER is no setting; the nearest is SPANFOLD_KAFKA_BROKERS/],
  ['', { SPANFOLD_GRPC_LISTEN: '4317' }, /SPANFOLD_GRPC_LISTEN: expected HOST:PORT/],
  ['', { SPANFOLD_CLICKHOUSE_URL: 'tcp+tls://me:hunter2@host' }, /^SPANFOLD_CLICKHOUSE_URL: (?!.*hunter2)/],
  ['', { SPANFOLD_CLICKHOUSE_URL: 'tcp://host:9000' }, /^SPANFOLD_CLICKHOUSE_URL: expected a URL/],
])('fault %# is named', (yaml, environment, message) => {
  expect(() => load(yaml, environment)).toThrow(message);
});

test("Kubernetes's variables for a Service called spanfold are no settings", () => {
  const links = {
    SPANFOLD_PORT: 'tcp://127.0.0.1:4317',
    SPANFOLD_SERVICE_HOST: '127.0.0.1',
    SPANFOLD_WEB_PORT_4319_TCP_PROTO: 'tcp',
  };
  expect(load('', links)).toEqual(load(''));
});

test('no two settings share a variable', () => {
  expect(new Set(SETTING_KEYS.map((key) => key.variable)).size).toBe(SETTING_KEYS.length);
});

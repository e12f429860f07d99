import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { listenerOptions } from '../../src/access/listener.ts';
import { loadSettings } from '../../src/config/load.ts';
import { acceptFor } from '../../src/service/assemble.ts';
import { createMetrics } from '../../src/service/metrics.ts';
import { ROLES } from '../../src/service/roles.ts';
import { KAFKA_VERSION } from '../support/kafka/cluster.ts';
import { imageEnvironment } from './dockerfile.ts';

const read = (path: string) => readFileSync(`deploy/${path}`, 'utf8');
const variablesIn = (path: string) => read(path).match(/^\w+(?==$)/gm);
const after = (flag: string, words: string[]) => (words.includes(flag) ? words[words.indexOf(flag) + 1] : undefined);

/** The settings of a container of the image, after the checks that a start makes before it connects to anything. */
function settingsOf(words: string[], environment: object) {
  const settings = loadSettings({ config: after('--config', words) }, { ...imageEnvironment, ...environment });
  const roles = after('--role', words)?.split(',') ?? ROLES;
  expect(ROLES).toEqual(expect.arrayContaining([...roles]));
  listenerOptions(roles.includes('web') ? 'read' : 'status', settings.web.listen, settings);
  if (roles.includes('receiver')) {
    for (const { listen } of [settings.grpc, settings.http]) listenerOptions('ingest', listen, settings);
    acceptFor(settings);
  }
  return settings;
}

describe('Kubernetes', () => {
  const { resources, configMapGenerator } = parse(read('kubernetes/kustomization.yaml'));
  const shared = Object.fromEntries(configMapGenerator[0].literals.map((literal) => literal.split('=')));
  const containers = resources
    .flatMap((file) => parseAllDocuments(read(`kubernetes/${file}`)).map((document) => document.toJS()))
    .filter(({ kind }) => kind === 'Deployment')
    .flatMap(({ spec }) => [...(spec.template.spec.initContainers ?? []), ...spec.template.spec.containers])
    .filter(({ image }) => image === 'spanfold');

  test.each(ROLES)('the %s has the settings and secrets that it needs, and its probes reach it', (role) => {
    const container = containers.find(({ args }) => after('--role', args) === role);
    const secrets = container.env.flatMap(({ valueFrom }) => valueFrom?.secretKeyRef.key ?? []);
    expect(variablesIn('kubernetes/secrets.env.example')).toEqual(expect.arrayContaining(secrets));
    const own = Object.fromEntries(container.env.map(({ name, value }) => [name, value ?? 'secret']));
    const { web } = settingsOf(container.args, { ...shared, ...own });
    const probed = container.ports.find(({ name }) => name === container.livenessProbe.httpGet.port);
    expect(web.listen).toMatchObject({ host: '0.0.0.0', port: probed.containerPort });
  });
});

describe('Compose', () => {
  const { services } = parse(read('compose.yaml').replace(/\$\{(\w+).*\}/g, '$1'));

  test('spanfold has the settings that it needs, and they name the other services', () => {
    const { kafka, clickhouse } = settingsOf(services.spanfold.command, services.spanfold.environment);
    expect(services.kafka.environment.KAFKA_ADVERTISED_LISTENERS).toBe(`PLAINTEXT://${kafka.brokers}`);
    expect(services[new URL(clickhouse.url).hostname].environment).toMatchObject({
      CLICKHOUSE_USER: clickhouse.user,
      CLICKHOUSE_PASSWORD: clickhouse.password,
      CLICKHOUSE_READER_PASSWORD: clickhouse.readerPassword,
    });
    expect(read('clickhouse/reader.xml')).toContain(`<${clickhouse.readerUser}>`);
  });

  test('it runs the Kafka that the tests do', () => {
    expect(services.kafka.image).toBe(`apache/kafka:${KAFKA_VERSION}`);
  });

  test('its secrets are those of .env.example, and what it mounts exists', () => {
    expect(new Set(read('compose.yaml').match(/(?<=\$\{)\w+/g))).toEqual(new Set(variablesIn('.env.example')));
    const mounted = read('compose.yaml').match(/(?<=- )\.\/[^:]+/g);
    expect(mounted.filter((path) => !existsSync(`deploy/${path}`))).toEqual([]);
  });

  test('Grafana gets every variable that its data source uses', () => {
    const folder = 'grafana/provisioning/datasources';
    const used = readdirSync(`deploy/${folder}`).flatMap((file) =>
      read(`${folder}/${file}`).match(/(?<=\$\{?)[A-Z_]+/g),
    );
    expect(Object.keys(services.grafana.environment)).toEqual(expect.arrayContaining(used));
  });
});

test('alerts and the forwarding page name only metrics that exist', () => {
  const existing = createMetrics()
    .registry.getMetricsAsArray()
    .map(({ name }) => name);
  const named = (read('prometheus/alerts.yaml') + read('../docs/forwarding.md')).match(/\bspanfold_\w+/g);
  expect(named.filter((name) => !existing.includes(name))).toEqual([]);
});

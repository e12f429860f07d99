import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { listenerOptions } from '../../src/access/listener.ts';
import { loadSettings } from '../../src/config/load.ts';
import { product } from '../support/service.ts';

const load = (name: string, environment = {}) => loadSettings({ config: `config/${name}.yaml` }, environment);

test('the laptop file needs nothing else installed', () => {
  expect(load('laptop')).toMatchObject({ kafka: { brokers: [] }, session: { idle: 60_000 } });
  expect(load('laptop').clickhouse.url).toBeUndefined();
});

test('the sidecar file needs no key, as only the app can reach it', () => {
  const settings = load('sidecar');
  expect(settings.kafka.brokers).not.toEqual([]);
  for (const { listen } of [settings.grpc, settings.http])
    expect(listenerOptions('ingest', listen, settings).address.host).toBe('127.0.0.1');
});

test('the cluster file does not start without the keys that it names', () => {
  const [open, keyed] = [load('cluster'), load('cluster', { SPANFOLD_INGEST_KEYS: 'a', SPANFOLD_READ_KEYS: 'b' })];
  expect(() => listenerOptions('ingest', open.grpc.listen, open)).toThrow('SPANFOLD_INGEST_KEYS');
  expect(() => listenerOptions('read', open.web.listen, open)).toThrow('SPANFOLD_READ_KEYS');
  expect(listenerOptions('ingest', keyed.grpc.listen, keyed).address.port).toBe(4317);
});

function loadText(yaml: string) {
  const { folder, close } = product();
  onTestFinished(close);
  writeFileSync(join(folder, 'settings.yaml'), yaml);
  return loadSettings({ config: join(folder, 'settings.yaml') }, {});
}

test.each(readdirSync('config'))('the settings that %s has in comments load too', (file) => {
  const text = readFileSync(`config/${file}`, 'utf8');
  const uncommented = text.replace(/^( *)# ( *[a-z_]+:(?: \S+)?)$/gm, '$1$2');
  expect(loadText(uncommented)).not.toEqual(loadText(text));
});

test.each(['redaction', 'forwarding'])('the examples in docs/%s.md load', (page) => {
  const examples = [...readFileSync(`docs/${page}.md`, 'utf8').matchAll(/^```yaml\n(.*?)^```/gms)];
  expect(examples).not.toEqual([]);
  for (const [, yaml] of examples) expect(loadText(yaml)[page]).not.toEqual(loadText('')[page]);
});

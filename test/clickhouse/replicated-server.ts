import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { serverConfig, WRITER } from '../../src/clickhouse/embedded/server-config.ts';
import { JVM_FLAGS } from '../support/kafka/cluster.ts';
import { freePorts } from '../support/kafka/free-ports.ts';
import { spawnTethered } from '../support/kafka/tethered.ts';

const ENGINE = fileURLToPath(new URL('../../dist/clickhouse/embedded/engine.js', import.meta.url));
const ZOOKEEPER = ['-cp', '/usr/share/java/zookeeper.jar', 'org.apache.zookeeper.server.ZooKeeperServerMain'];

/**
 * The embedded engine with Debian's ZooKeeper, and the clusters `three_replicas` and `two_shards` in its configuration.
 * It creates replicated tables and checks statements on them. They stay read-only, since it has no port for its peers.
 */
export async function startServerWithZooKeeper() {
  const folder = mkdtempSync(join(tmpdir(), 'spanfold-replicated-'));
  const [keeperPort, httpPort, nativePort, leasePort] = await freePorts(4);
  const [keeperFile, configFile, store] = ['zoo.cfg', 'config.xml', 'store'].map((name) => join(folder, name));
  const address = (port) => `<host>127.0.0.1</host><port>${port}</port>`;
  const shard = (replicas) => `<shard>${`<replica>${address(nativePort)}</replica>`.repeat(replicas)}</shard>`;
  const replication = `<zookeeper><node>${address(keeperPort)}</node></zookeeper>
    <default_replica_path>/tables/{table}</default_replica_path><default_replica_name>only</default_replica_name>
    <remote_servers><three_replicas>${shard(3)}</three_replicas><two_shards>${shard(1).repeat(2)}</two_shards></remote_servers>`;
  const access = { httpPort, nativePort, writerPassword: 'writing', readerPassword: 'reading' };
  mkdirSync(store);
  writeFileSync(configFile, serverConfig('config.xml', access, {}).replace('</clickhouse>', `${replication}$&`));
  writeFileSync(
    keeperFile,
    `dataDir=${folder}/keeper\nclientPort=${keeperPort}\nclientPortAddress=127.0.0.1\nadmin.enableServer=false\nforceSync=no\n`,
  );

  const url = `http://127.0.0.1:${httpPort}`;
  const keeper = spawnTethered('java', [...JVM_FLAGS.test, ...ZOOKEEPER, keeperFile]);
  await keeper.until(async () => /Mode/.test(await text(ask(keeperPort, 'srvr')).catch(String)));
  const env = { PATH: process.env.PATH, DATA_PATH: store, CONFIG_PATH: configFile, LEASE_PORT: String(leasePort) };
  const engine = spawnTethered(process.execPath, [ENGINE], { cwd: folder, env });
  await engine.until(() => fetch(url).then(Boolean, () => false));
  const lease = connect(leasePort, '127.0.0.1').resume();
  return {
    connection: { url, username: WRITER, password: access.writerPassword, settings: {} },
    async stop() {
      lease.destroy();
      await Promise.all([engine.end(), keeper.end()]);
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

function ask(port, question) {
  const socket = connect(port, '127.0.0.1');
  socket.write(question);
  return socket;
}

import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { kafkaClassPath } from './class-path.ts';
import {
  CLUSTER_ID,
  JVM_FLAGS,
  type KafkaCluster,
  type KafkaOptions,
  nodeProperties,
  STARTED_LINE,
} from './cluster.ts';
import { freePorts } from './free-ports.ts';
import { spawnTethered, type Tethered } from './tethered.ts';

export interface JavaKafkaCluster extends KafkaCluster {
  /** The process id of each broker, for measuring it. */
  pids(): number[];
}

const LOG_LEVELS = [
  '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
  '-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info',
];

export async function startKafkaOnJava(options: KafkaOptions = {}): Promise<JavaKafkaCluster> {
  const count = options.brokers ?? 1;
  const classPath = ['-cp', await kafkaClassPath(), ...LOG_LEVELS];
  const addresses = (await freePorts(count * 2)).map((port) => `127.0.0.1:${port}`);
  const brokers = addresses.slice(0, count);
  const controllers = addresses.slice(count);
  const directory = await mkdtemp(join(tmpdir(), 'spanfold-kafka-'));
  const configFile = (index: number) => join(directory, `${index}.properties`);
  const nodes: Tethered[] = [];

  async function format(index: number) {
    const properties = {
      listeners: `PLAINTEXT://${brokers[index]},CONTROLLER://${controllers[index]}`,
      'log.dirs': join(directory, String(index)),
      ...nodeProperties(index, controllers, options),
    };
    const lines = Object.entries(properties).map(([key, value]) => `${key}=${value}\n`);
    await writeFile(configFile(index), lines.join(''));
    const tool = ['kafka.tools.StorageTool', 'format', '--cluster-id', CLUSTER_ID, '--config', configFile(index)];
    await promisify(execFile)('java', [...JVM_FLAGS.test, ...classPath, ...tool]);
  }

  async function kill(index: number) {
    await nodes[index]?.end();
  }

  async function restart(index: number) {
    await kill(index);
    const flags = JVM_FLAGS[options.jvm ?? 'test'];
    const node = spawnTethered('java', [...flags, ...classPath, 'kafka.Kafka', configFile(index)]);
    nodes[index] = node;
    await node.until(() => node.output().includes(STARTED_LINE));
  }

  async function stop() {
    await Promise.all(nodes.map((node) => node.end()));
    await rm(directory, { recursive: true, force: true });
  }

  try {
    await Promise.all(brokers.map((_, index) => format(index)));
    await Promise.all(brokers.map((_, index) => restart(index)));
  } catch (error) {
    await stop();
    throw error;
  }
  return { brokers, kill, restart, stop, pids: () => nodes.map((node) => node.pid) };
}

import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import type { KafkaCluster, KafkaOptions } from './kafka/cluster.ts';
import { startKafkaOnJava } from './kafka/on-java.ts';

export type { KafkaCluster };

/** A real Apache Kafka on loopback: in containers where a Docker engine answers, else on this machine's Java. */
export async function startKafka(options: KafkaOptions = {}): Promise<KafkaCluster> {
  if (!dockerAnswers()) return startKafkaOnJava(options);
  const { startKafkaInContainers } = await import('./kafka/in-containers.ts');
  return startKafkaInContainers(options);
}

/** Why tests that need Kafka must be left out, or undefined if they can run. In CI none may be left out, so it throws. */
export function kafkaUnavailableReason(): string | undefined {
  if (dockerAnswers() || (javaVersion() >= 17 && onPath('mvn'))) return undefined;
  const reason = 'Kafka needs a Docker engine, or Java 17 or later with Maven, and this machine has neither';
  if (process.env.CI) throw new Error(reason);
  console.warn(`The tests on Kafka are left out: ${reason}.`);
  return reason;
}

function dockerAnswers(): boolean {
  const sockets = ['/var/run', `${homedir()}/.docker/run`, process.env.XDG_RUNTIME_DIR];
  const installed = process.env.DOCKER_HOST || sockets.some((folder) => folder && existsSync(`${folder}/docker.sock`));
  return Boolean(installed) && spawnSync('docker', ['info'], { timeout: 10_000 }).status === 0;
}

function javaVersion(): number {
  const { stdout } = spawnSync('java', ['--version'], { encoding: 'utf8' });
  return Number(/\d+/.exec(stdout ?? '')?.[0] ?? 0);
}

function onPath(command: string): boolean {
  return spawnSync('sh', ['-c', 'command -v "$0"', command]).status === 0;
}

import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { KAFKA_VERSION } from './cluster.ts';

const POM = fileURLToPath(new URL('pom.xml', import.meta.url));
const CACHED = fileURLToPath(new URL(`../../../.cache/kafka-${KAFKA_VERSION}.classpath`, import.meta.url));

/** Kafka's jars, fetched once by Maven with the user's own Maven settings. */
export async function kafkaClassPath(): Promise<string> {
  if (existsSync(CACHED)) {
    const classPath = readFileSync(CACHED, 'utf8');
    if (classPath.split(delimiter).every(existsSync)) return classPath;
  }
  mkdirSync(dirname(CACHED), { recursive: true });
  // Several test files may get here at once, and none must read a half-written file.
  const draft = `${CACHED}.${process.pid}`;
  await promisify(execFile)('mvn', [
    '--batch-mode',
    '--quiet',
    `--file=${POM}`,
    `-Dkafka.version=${KAFKA_VERSION}`,
    `-Dmdep.outputFile=${draft}`,
    'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath',
  ]).catch((error) => {
    throw new Error(`Maven could not fetch Kafka ${KAFKA_VERSION}:\n${error.stdout || error.message}`);
  });
  renameSync(draft, CACHED);
  return readFileSync(CACHED, 'utf8');
}

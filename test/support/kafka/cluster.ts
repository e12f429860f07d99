export const KAFKA_VERSION = '4.1.1';
export const CLUSTER_ID = 'c3BhbmZvbGQtdGVzdHMtMQ';

export interface KafkaOptions {
  brokers?: 1 | 3;
  /** `test` starts soonest; `production` has the heap, collector and compiler of Kafka's own start script. */
  jvm?: 'test' | 'production';
  /** Broker properties that replace ours. */
  properties?: Record<string, string>;
}

export interface KafkaCluster {
  /** `host:port` of each broker. Broker `i` has node id `i`. */
  brokers: string[];
  /** Ends a broker as `kill -9` does. Its data stays. */
  kill(index: number): Promise<void>;
  /** Starts a broker again on the same port and data, killing it first if it runs, and waits until it serves. */
  restart(index: number): Promise<void>;
  stop(): Promise<void>;
}

export const JVM_FLAGS = {
  test: ['-Xms64m', '-Xmx512m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-XX:-UsePerfData'],
  production: [
    ...['-Xms1g', '-Xmx1g', '-XX:+UseG1GC', '-XX:MaxGCPauseMillis=20', '-XX:InitiatingHeapOccupancyPercent=35'],
    // Compiler threads that never end can be told apart from the broker's work.
    '-XX:-UseDynamicNumberOfCompilerThreads',
  ],
};

export const STARTED_LINE = 'Kafka Server started';

/** What every node has in common, wherever it runs. Each node is both a broker and a controller. */
export function nodeProperties(index: number, controllers: string[], options: KafkaOptions): Record<string, string> {
  return {
    'node.id': String(index),
    'process.roles': 'broker,controller',
    'controller.quorum.voters': controllers.map((address, id) => `${id}@${address}`).join(','),
    'controller.listener.names': 'CONTROLLER',
    'offsets.topic.replication.factor': String(controllers.length),
    'offsets.topic.num.partitions': '1',
    'group.initial.rebalance.delay.ms': '0',
    'group.min.session.timeout.ms': '1000',
    // A killed broker cannot register again, and keeps its partitions, until its session has run out.
    'broker.session.timeout.ms': '4000',
    'broker.heartbeat.interval.ms': '500',
    'log.cleaner.dedupe.buffer.size': String(4 << 20),
    'auto.create.topics.enable': 'false',
    ...options.properties,
  };
}

import { GenericContainer, Network, Wait } from 'testcontainers';
import {
  CLUSTER_ID,
  JVM_FLAGS,
  KAFKA_VERSION,
  type KafkaCluster,
  type KafkaOptions,
  nodeProperties,
} from './cluster.ts';
import { freePorts } from './free-ports.ts';

const CLIENT_PORT = 9092;

/** Apache's own image. Testcontainers' reaper removes the containers if this process dies. */
export async function startKafkaInContainers(options: KafkaOptions = {}): Promise<KafkaCluster> {
  // The host ports are fixed beforehand because a broker advertises its port, and must keep it across a restart.
  const ports = await freePorts(options.brokers ?? 1);
  const controllers = ports.map((_, index) => `kafka-${index}:9094`);
  const network = await new Network().start();

  const containers = await Promise.all(
    ports.map((port, index) => {
      const properties = {
        listeners: `PLAINTEXT://:${CLIENT_PORT},PEERS://:9093,CONTROLLER://:9094`,
        'advertised.listeners': `PLAINTEXT://127.0.0.1:${port},PEERS://kafka-${index}:9093`,
        'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,PEERS:PLAINTEXT,CONTROLLER:PLAINTEXT',
        'inter.broker.listener.name': 'PEERS',
        ...nodeProperties(index, controllers, options),
      };
      const variables = Object.entries(properties).map(([key, value]) => [variableFor(key), value]);
      return new GenericContainer(`apache/kafka:${KAFKA_VERSION}`)
        .withNetwork(network)
        .withNetworkAliases(`kafka-${index}`)
        .withExposedPorts({ container: CLIENT_PORT, host: port })
        .withEnvironment({
          ...Object.fromEntries(variables),
          CLUSTER_ID,
          KAFKA_HEAP_OPTS: JVM_FLAGS[options.jvm ?? 'test'].filter((flag) => flag.startsWith('-Xm')).join(' '),
        })
        .withWaitStrategy(Wait.forListeningPorts())
        .withStartupTimeout(110_000)
        .start();
    }),
  );

  return {
    brokers: ports.map((port) => `127.0.0.1:${port}`),
    async kill(index) {
      await containers[index]?.stop({ timeout: 0, remove: false, removeVolumes: false });
    },
    async restart(index) {
      await containers[index]?.restart({ timeout: 0 });
    },
    async stop() {
      await Promise.all(containers.map((container) => container.stop({ timeout: 0 })));
      await network.stop();
    },
  };
}

function variableFor(property: string): string {
  return `KAFKA_${property.toUpperCase().replaceAll('.', '_')}`;
}

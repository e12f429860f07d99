import type { JavaKafkaCluster } from '../../test/support/kafka/on-java.ts';
import type { ClickHouse } from '../harness/clickhouse.ts';
import type { Defer } from '../harness/scratch.ts';
import type { Topics } from '../harness/topics.ts';
import type { Rows } from '../traffic/workloads.ts';

export interface Broker {
  cluster: JavaKafkaCluster;
  topics: Topics;
}

export interface Stage {
  defer: Defer;
  broker: Broker;
  clickhouse: ClickHouse;
  /** How many times faster than life the spans arrive. */
  speed: number;
}

export interface Expected extends Rows {
  spans: number;
}

/** One of the pipelines that are compared, running. */
export interface Pipeline {
  /** Where it takes OTLP over gRPC. */
  address: string;
  /** Its own processes, by the part that they play. */
  pids: Record<string, number>;
  /** Resolves when it has caught up with this many spans in all. */
  stored(spans: number): Promise<void>;
  /** Resolves when whatever else it does with spans is done. */
  finish(): Promise<void>;
  /** About the last `finish`. It is asked for after the clock has stopped. */
  epilogue(): Promise<{ cpuSeconds: Record<string, number>; waves?: number }>;
  /** Its count of each kind of row that it makes. */
  rows(): Promise<Partial<Expected>>;
}

export type Side = (stage: Stage) => Promise<Pipeline>;

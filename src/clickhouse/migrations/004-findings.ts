import { DURABLE, type Migration } from './migration.ts';

export const findings: Migration = {
  version: 4,
  name: 'findings',
  statements: [
    `CREATE TABLE IF NOT EXISTS run_baselines (
      agent_key String COMMENT 'The service, environment, agent and kind of run, as JSON',
      runs Array(Tuple(order Float64, run_id String, result String, reason String, shape String, expires UInt32))
        COMMENT 'The latest good runs, newest first' CODEC(ZSTD(1)),
      version UInt64, expires DateTime('UTC')
    )
    ENGINE = ReplacingMergeTree(version) ORDER BY agent_key TTL expires
    SETTINGS ${DURABLE}, index_granularity = 16`,

    `CREATE TABLE IF NOT EXISTS odd_runs (
      bucket UInt32, session_id String, run_id String,
      findings Array(Tuple(step String, kind LowCardinality(String), subject String, observed Float64, typical Nullable(Float64)))
        COMMENT 'Empty once the run is no longer odd, or is gone',
      version UInt64, expires DateTime('UTC')
    )
    ENGINE = ReplacingMergeTree(version) ORDER BY (bucket, session_id, run_id) TTL expires SETTINGS ${DURABLE}`,

    `CREATE OR REPLACE VIEW run_findings AS
    SELECT run_id, f.step AS step, f.kind AS kind, f.subject AS subject, f.observed AS observed, f.typical AS typical, session_id
    FROM odd_runs FINAL ARRAY JOIN findings AS f WHERE expires > now()`,
  ],
};

import { DAILY_ANSWERS, time } from './003-daily-answers.ts';
import { DURABLE, type Migration } from './migration.ts';

const LABEL = 'LowCardinality(String)';
const ORIGIN = `service ${LABEL}, environment ${LABEL}`;
const USAGE = 'input_tokens UInt64, output_tokens UInt64, cost_usd Nullable(Float64)';
const KEPT = "expires DateTime('UTC') DEFAULT now() + INTERVAL 400 DAY";

/** Costs are added up as whole numbers, so many to the dollar, which leave no trace when they are taken out again. */
export const COST_UNITS = 1e15;

const GROUP = `fingerprint String, service String, environment String, method String, error_type String, message String,
  causes Array(String), failures UInt64, first_seen Float64, last_seen Float64, sample_trace_id String`;

/** A whole day is one row, so that it changes at once and a slow refresh can leave nothing behind. */
const dayTable = (name: string, columns: string) => `
  CREATE TABLE IF NOT EXISTS ${name} (day Date, version UInt64, ${KEPT}, ${columns})
  ENGINE = ReplacingMergeTree(version) PARTITION BY toYYYYMM(day) ORDER BY day TTL expires
  SETTINGS ${DURABLE}, index_granularity = 1`;

const fields = (alias: string, names: string) => names.replace(/\w+/g, (name) => `${alias}.${name} AS ${name}`);

export const daily: Migration = {
  version: 3,
  name: 'daily',
  statements: [
    // So that a refresh, and `live_errors`, pass over history.
    'ALTER TABLE arrivals ADD INDEX IF NOT EXISTS by_written written TYPE minmax GRANULARITY 1',
    'ALTER TABLE span_rows ADD INDEX IF NOT EXISTS by_arrival at TYPE minmax GRANULARITY 4',

    // A log: a row is never replaced, so that what an earlier total took in can be taken out of it again.
    `CREATE TABLE IF NOT EXISTS daily_parts (
      bucket UInt32 CODEC(T64, LZ4),
      slot UInt64 COMMENT 'A hash of the key of the stretch that this row copies and outlives; the bucket for the spans of no session',
      version UInt64 COMMENT 'Of the rows of a slot, the highest counts' CODEC(ZSTD(1)),
      copied UInt64 DEFAULT toUnixTimestamp64Micro(now64(6)),
      ${KEPT} CODEC(ZSTD(1)),
      first_expiry DateTime('UTC') COMMENT 'When the first of the spans of no session expires' CODEC(ZSTD(1)),
      users Array(UInt64) COMMENT 'Those of its operations, each once',
      failure_hash UInt64 COMMENT 'Of its failures and faults; 0 with none',
      failures Nested(
        day UInt32, fingerprint String, method ${LABEL}, error_type String, message String, cause ${LABEL}, user UInt64,
        failures UInt32, first_seen Float64, last_seen Float64, sample_trace_id String, ${ORIGIN}
      ) CODEC(ZSTD(1)),
      operations Nested(place ${LABEL}, user UInt32, calls UInt32, traces UInt32)
        COMMENT 'A place is the day, operation, surface, service and environment, as JSON. A user is a position in users' CODEC(ZSTD(1)),
      faults Nested(place ${LABEL}, cause ${LABEL}, user UInt64, calls UInt32) COMMENT 'The calls that failed' CODEC(ZSTD(1)),
      models Nested(day UInt32, model ${LABEL}, agent ${LABEL}, calls UInt32, ${USAGE}, ${ORIGIN}) CODEC(ZSTD(1)),
      INDEX by_copied copied TYPE minmax GRANULARITY 1
    )
    ENGINE = MergeTree PARTITION BY intDiv(bucket, 96 * 7) ORDER BY (intDiv(bucket, 96), copied) TTL expires
    SETTINGS ${DURABLE}, index_granularity = 4096, min_bytes_for_wide_part = 1073741824`,

    dayTable(
      'daily_totals',
      `parts UInt64 COMMENT 'How many rows of daily_parts had been copied by its version, as far as it saw',
      groups Array(Tuple(${GROUP}, users Array(UInt64), sampled Float64)),
      operations Array(Tuple(
        operation String, surface String, service String, environment String, total_calls UInt64, total_users UInt64,
        causes Array(Tuple(cause String, failures UInt64, users UInt64, hit Array(UInt64))), affected Array(UInt64)
      )),
      models Array(Tuple(
        model String, agent String, service String, environment String, calls UInt64, input_tokens UInt64, output_tokens UInt64,
        cost Int128, unpriced UInt64, parts UInt64
      ))`,
    ),
    dayTable('daily_listed', `groups Array(Tuple(${GROUP}, users UInt64)) CODEC(ZSTD(1))`),

    `CREATE OR REPLACE VIEW error_groups AS
    SELECT
      day, ${fields('g', 'fingerprint, method, error_type, message, causes, failures, users')},
      ${time('g.first_seen')} AS first_seen, ${time('g.last_seen')} AS last_seen,
      ${fields('g', 'sample_trace_id, service, environment')}
    FROM daily_listed FINAL ARRAY JOIN groups AS g`,

    `CREATE OR REPLACE VIEW operation_errors AS
    SELECT
      day, o.operation AS operation, c.cause AS cause, o.surface AS surface, ${fields('c', 'failures, users')},
      ${fields('o', 'total_calls, total_users, service, environment')}
    FROM daily_totals FINAL ARRAY JOIN operations AS o ARRAY JOIN o.causes AS c`,

    `CREATE OR REPLACE VIEW model_usage AS
    SELECT
      day, ${fields('m', 'model, agent, calls, input_tokens, output_tokens')},
      if(m.unpriced > 0, NULL, toFloat64(m.cost) / ${COST_UNITS}) AS cost_usd, ${fields('m', 'service, environment')}
    FROM daily_totals FINAL ARRAY JOIN models AS m`,

    ...DAILY_ANSWERS,
  ],
};

import { DURABLE, type Migration } from './migration.ts';

const LABEL = 'LowCardinality(String)';
const ORIGIN = `service ${LABEL}, environment ${LABEL}`;
const USAGE = 'input_tokens UInt64, output_tokens UInt64, cost_usd Nullable(Float64)';
const ERRORS = 'error_count UInt32, error_causes Map(String, UInt32)';

const time = (milliseconds: string) => `fromUnixTimestamp64Micro(toInt64(round(${milliseconds} * 1000)), 'UTC')`;
const columnsOf = (alias: string, names: string) =>
  names
    .split(/,\s*/)
    .map((name) => `${alias}.${name} AS ${name}`)
    .join(', ');
const firstNamed = (column: string) => `argMinIf(s.${column}, s.bucket, s.${column} != '') AS ${column}`;
const sums = (names: string[]) => names.map((name) => `sum(s.${name}) AS ${name}`).join(', ');

const EXACT = 'SETTINGS do_not_merge_across_partitions_select_final = 1';

/** Without `cluster_id`, which a later migration joins in. */
const TASK_ROWS = `
  SELECT
    t.task_id AS task_id, s.session_id AS session_id,
    ${columnsOf('t', 'user_id, chat_id, document_id, kind, name, intent, category, outcome, outcome_evidence, signals, surfaces, agents')},
    ${time('t.start_time')} AS start_time, ${time('t.end_time')} AS end_time, t.end_time - t.start_time AS duration_ms,
    ${columnsOf('t', 'user_messages, span_count, error_count, error_causes, input_tokens, output_tokens, cost_usd, service, environment, release')},
    s.bucket AS bucket
  FROM stretches AS s FINAL ARRAY JOIN tasks AS t WHERE s.expires > now() ${EXACT}`;

const RUN_LABELS = 'trace_id, user_id, agent, kind, surface';
const RUN_FIGURES = `duration_ms, ai_calls, tool_calls, failed_tool_calls, repeats, repairs, input_tokens, output_tokens,
  cost_usd, result, reason, service, environment, release`;

export const sessions: Migration = {
  version: 2,
  name: 'sessions',
  statements: [
    `CREATE TABLE IF NOT EXISTS stretches (
      bucket UInt32 COMMENT 'The row holds the stretches of the session that start in this bucket, which may be none',
      claim UInt64,
      session_id String CODEC(ZSTD(1)),
      version UInt64 COMMENT 'The clock of ClickHouse, in microseconds, before the spans were read' CODEC(ZSTD(1)),
      written UInt64 DEFAULT toUnixTimestamp64Micro(now64(6)) CODEC(ZSTD(1)),
      first_bucket UInt32 COMMENT 'Where the stretches that cover this bucket start' CODEC(ZSTD(1)),
      last_bucket UInt32 CODEC(ZSTD(1)),
      cut_time Float64 COMMENT 'When its first stretch starts, if that is at a cut and not after a gap',
      first_expiry DateTime('UTC') CODEC(ZSTD(1)),
      expires DateTime('UTC') CODEC(ZSTD(1)),
      trace_ids Array(String) CODEC(ZSTD(1)),
      user_id String CODEC(ZSTD(1)), ${ORIGIN}, release ${LABEL},
      start_time Float64 COMMENT 'Milliseconds, as all times in this table', end_time Float64,
      span_count UInt32, user_messages UInt32, ai_calls UInt32, tool_calls UInt32, failed_tool_calls UInt32,
      ${USAGE}, unpriced_calls UInt32, ${ERRORS},
      tasks Nested(
        task_id String, user_id String, chat_id String, document_id String, kind ${LABEL}, name String,
        intent String, category ${LABEL}, outcome ${LABEL}, outcome_evidence ${LABEL},
        signals Array(${LABEL}), surfaces Array(${LABEL}), agents Array(${LABEL}),
        start_time Float64, end_time Float64, user_messages UInt32, span_count UInt32,
        ${ERRORS}, ${USAGE}, ${ORIGIN}, release ${LABEL}
      ) CODEC(ZSTD(1)),
      runs Nested(
        run_id String, task_id String, trace_id String, user_id String, agent ${LABEL}, kind ${LABEL}, surface ${LABEL},
        start_time Float64, duration_ms Float64, ai_calls UInt32, tool_calls UInt32, failed_tool_calls UInt32,
        repeats UInt32, repairs UInt32, result ${LABEL}, reason ${LABEL}, ${USAGE}, ${ORIGIN}, release ${LABEL},
        shape String
      ) CODEC(ZSTD(1)),
      failures Nested(
        day UInt32, fingerprint String, method ${LABEL}, error_type String, message String, cause ${LABEL}, user_id String,
        failures UInt32, first_seen Float64, last_seen Float64, sample_trace_id String, ${ORIGIN}
      ) CODEC(ZSTD(1)),
      operations Nested(
        day UInt32, operation ${LABEL}, surface ${LABEL}, cause ${LABEL}, user_id String, calls UInt32, ${ORIGIN}
      ) CODEC(ZSTD(1)),
      models Nested(day UInt32, model ${LABEL}, agent ${LABEL}, calls UInt32, ${USAGE}, ${ORIGIN}) CODEC(ZSTD(1)),
      INDEX by_session session_id TYPE bloom_filter(0.01) GRANULARITY 1,
      INDEX by_run "runs.run_id" TYPE bloom_filter(0.01) GRANULARITY 1,
      INDEX by_task "tasks.task_id" TYPE bloom_filter(0.01) GRANULARITY 1,
      INDEX by_written written TYPE minmax GRANULARITY 1
    )
    ENGINE = ReplacingMergeTree(version)
    PARTITION BY intDiv(bucket, 96 * 7)
    PRIMARY KEY (bucket, claim)
    ORDER BY (bucket, claim, session_id)
    TTL expires
    SETTINGS ${DURABLE}, index_granularity = 2048, min_bytes_for_wide_part = 1073741824`,

    `CREATE TABLE IF NOT EXISTS ratings (
      rated_span String COMMENT 'A span outside the stretch that the feedback is in',
      trace_id String, span_id String, span String COMMENT 'The feedback span, as JSON', expires DateTime('UTC')
    )
    ENGINE = ReplacingMergeTree ORDER BY (rated_span, trace_id, span_id) TTL expires SETTINGS ${DURABLE}`,

    `CREATE TABLE IF NOT EXISTS refresh_progress (name String, refreshed_until SimpleAggregateFunction(max, UInt64))
    ENGINE = AggregatingMergeTree ORDER BY name SETTINGS ${DURABLE}`,

    `CREATE OR REPLACE VIEW sessions AS
    SELECT
      session_id, ${firstNamed('user_id')},
      ${time('minIf(s.start_time, s.start_time > 0)')} AS start_time, ${time('max(s.end_time)')} AS end_time,
      ${sums(['span_count', 'user_messages'])}, sum(length(s.tasks.kind)) AS task_count, sum(length(s.runs.kind)) AS run_count,
      ${sums(['ai_calls', 'tool_calls', 'failed_tool_calls', 'input_tokens', 'output_tokens'])},
      if(sum(s.unpriced_calls) > 0, NULL, sum(s.cost_usd)) AS cost_usd,
      ${sums(['error_count'])}, sumMap(s.error_causes) AS error_causes,
      ${['service', 'environment', 'release'].map(firstNamed).join(', ')}
    FROM stretches AS s FINAL WHERE s.span_count > 0 AND s.expires > now() GROUP BY session_id ${EXACT}`,

    `CREATE OR REPLACE VIEW session_traces AS
    SELECT DISTINCT session_id, arrayJoin(trace_ids) AS trace_id FROM stretches FINAL WHERE expires > now() ${EXACT}`,

    `CREATE OR REPLACE VIEW task_rows AS ${TASK_ROWS}`,

    `CREATE VIEW IF NOT EXISTS tasks AS SELECT *, '' AS cluster_id FROM task_rows`,

    // A view reads every column that it joins, whatever is asked of it, so `shape` is left out of the join.
    `CREATE OR REPLACE VIEW agent_runs AS
    SELECT run_id, task_id, session_id, ${RUN_LABELS}, ${time('start_ms')} AS start_time, ${RUN_FIGURES}, bucket
    FROM stretches FINAL
    ARRAY JOIN runs.start_time AS start_ms, ${columnsOf('runs', `run_id, task_id, ${RUN_LABELS}, ${RUN_FIGURES}`)}
    WHERE expires > now() ${EXACT}`,
  ],
};

import { DURABLE, type Migration } from './migration.ts';

/** Keys and values are each stored as one string, every field ended by the byte FF. */
const attributeMap = (keys: string, values: string) => `CAST(mapFromArrays(
  arrayPopBack(splitByString('\\xFF', toString(${keys}))),
  arrayResize(splitByString('\\xFF', toString(${values})), countSubstrings(toString(${keys}), '\\xFF'))
), 'Map(String, String)')`;

const hexId = (column: string) => `if(empty(${column}), '', lower(hex(${column})))`;
const errorField = (field: string) => `if(error_cause = '', '', JSONExtractString(digest, 2, '${field}'))`;
const linkField = (position: number, type: string) =>
  `arrayMap(link -> JSONExtract(link, ${position}, '${type}'), JSONExtractArrayRaw(links))`;

const CURRENT_SPANS = `span_rows AS stored FINAL WHERE NOT superseded AND expires > now()
  SETTINGS do_not_merge_across_partitions_select_final = 1`;

export const spans: Migration = {
  version: 1,
  name: 'spans',
  statements: [
    `CREATE TABLE IF NOT EXISTS span_rows (
      bucket UInt32 COMMENT 'The 15 minutes in which the span started',
      claim UInt64 COMMENT 'A hash of the session that the span names by itself' CODEC(LZ4),
      trace_id String CODEC(LZ4),
      span_id FixedString(8) CODEC(NONE),
      parent_span_id FixedString(8) CODEC(LZ4),
      name LowCardinality(String) CODEC(ZSTD(1)),
      start_time DateTime64(9, 'UTC') CODEC(Delta, ZSTD(1)),
      duration_ns UInt64 CODEC(T64, LZ4),
      service LowCardinality(String),
      environment LowCardinality(String),
      release LowCardinality(String),
      digest String COMMENT 'What the analysis reads: the facts, then the error if any, as JSON' CODEC(ZSTD(1)),
      version UInt32 COMMENT 'Of two rows for one span, the higher is kept' CODEC(ZSTD(1)),
      superseded UInt8 DEFAULT 0 COMMENT 'The span is also stored under another key, which is kept',
      lane Int32,
      at UInt64 COMMENT 'When it arrived, in milliseconds on the clock of its lane' CODEC(ZSTD(1)),
      expires DateTime('UTC') CODEC(ZSTD(1)),
      rank UInt8 COMMENT 'Which id the claim is: trace, user, chat or session',
      notable UInt8 COMMENT 'Its trace must be closed',
      activity UInt8,
      error_cause LowCardinality(String),
      kind UInt8,
      status_code UInt8,
      status_message String CODEC(ZSTD(1)),
      trace_state String,
      scope_name LowCardinality(String),
      scope_version LowCardinality(String),
      resource_keys LowCardinality(String) CODEC(ZSTD(1)),
      resource_values LowCardinality(String) CODEC(ZSTD(1)),
      attribute_keys LowCardinality(String) CODEC(ZSTD(1)),
      attribute_values String CODEC(ZSTD(1)),
      event_times Array(DateTime64(9, 'UTC')) CODEC(ZSTD(1)),
      event_names Array(String) CODEC(ZSTD(1)),
      event_keys Array(String) CODEC(ZSTD(1)),
      event_values Array(String) CODEC(ZSTD(1)),
      links String COMMENT 'JSON' CODEC(ZSTD(1)),
      INDEX by_trace trace_id TYPE bloom_filter(0.001) GRANULARITY 1,
      INDEX by_time start_time TYPE minmax GRANULARITY 1
    )
    ENGINE = ReplacingMergeTree(version)
    PARTITION BY intDiv(bucket, 96)
    PRIMARY KEY (bucket, claim)
    ORDER BY (bucket, claim, trace_id, span_id)
    TTL expires
    SETTINGS ${DURABLE}, ttl_only_drop_parts = 1, index_granularity = 2048, min_bytes_for_wide_part = 1073741824,
      -- A merge costs as much as the insert did, so each takes in many parts.
      merge_selector_base = 16`,

    `CREATE TABLE IF NOT EXISTS trace_claims (
      day UInt32 COMMENT 'The day of the spans, or 0 when they arrived more than a day from it',
      trace FixedString(16) CODEC(LZ4),
      claim UInt64,
      bucket UInt32 CODEC(T64, LZ4),
      rank UInt8,
      notable UInt8,
      lane Int32 CODEC(T64, LZ4),
      at UInt64 CODEC(T64, LZ4),
      written UInt64 COMMENT 'When it was inserted, in milliseconds' CODEC(T64, LZ4),
      expires DateTime('UTC') CODEC(T64, LZ4)
    )
    ENGINE = MergeTree PARTITION BY day ORDER BY trace TTL expires
    SETTINGS ${DURABLE}, index_granularity = 1024, min_bytes_for_wide_part = 1073741824`,

    `CREATE MATERIALIZED VIEW IF NOT EXISTS trace_claims_feed TO trace_claims AS
    SELECT
      if(abs(intDiv(bucket, 96) - toInt64(intDiv(at, 86400000))) <= 1, intDiv(bucket, 96), 0) AS day,
      unhex(trace_id) AS trace, claim, bucket, max(source.rank) AS rank, max(source.notable) AS notable, lane,
      max(source.at) AS at, greatest(toUInt64(toUnixTimestamp64Milli(now64())), at) AS written, max(source.expires) AS expires
    FROM span_rows AS source WHERE NOT superseded GROUP BY lane, bucket, claim, trace_id`,

    `CREATE TABLE IF NOT EXISTS arrivals (
      lane Int32,
      at UInt64 CODEC(Delta, LZ4),
      claim UInt64,
      bucket UInt32 CODEC(T64, LZ4),
      trace String COMMENT 'Empty under a session id, which no other span of the trace can overrule',
      rank UInt8,
      notable UInt8,
      activity UInt8,
      spans UInt32 CODEC(T64, LZ4),
      events Array(Tuple(name UInt32, start_ms Int64)) COMMENT 'For telling timers from work' CODEC(ZSTD(1)),
      since UInt64 COMMENT 'When a carried row first arrived',
      written UInt64 COMMENT 'When it was inserted, in milliseconds' CODEC(Delta, LZ4),
      expires DateTime('UTC') CODEC(Delta, LZ4)
    )
    ENGINE = MergeTree PARTITION BY intDiv(at, 86400000) ORDER BY (lane, at) TTL expires
    SETTINGS ${DURABLE}, ttl_only_drop_parts = 1, min_bytes_for_wide_part = 1073741824`,

    `CREATE MATERIALIZED VIEW IF NOT EXISTS arrivals_feed TO arrivals AS
    SELECT
      -- Several processes may write the direct lane, and its sweeper cannot know of an insert that was held up.
      lane, greatest(max(source.at), if(lane = -1, toUInt64(toUnixTimestamp64Milli(now64())), 0)) AS at, claim, bucket, if(rank = 3, '', unhex(trace_id)) AS trace, rank,
      max(source.notable) AS notable, min(source.activity) AS activity, count() AS spans,
      if(activity = 1, groupArrayIf((xxHash32(name), toUnixTimestamp64Milli(start_time)), source.activity = 1), []) AS events,
      greatest(toUInt64(toUnixTimestamp64Milli(now64())), at) AS written, max(source.expires) AS expires
    FROM span_rows AS source WHERE NOT superseded GROUP BY lane, bucket, claim, rank, trace`,

    `CREATE TABLE IF NOT EXISTS lane_progress (
      lane Int32,
      swept_until SimpleAggregateFunction(max, UInt64),
      flushed_until SimpleAggregateFunction(max, UInt64)
    )
    ENGINE = AggregatingMergeTree ORDER BY lane SETTINGS ${DURABLE}`,

    `CREATE TABLE IF NOT EXISTS set_aside (
      topic String, partition Int32, offset UInt64, bytes UInt64, cause String, time DateTime('UTC') DEFAULT now()
    )
    ENGINE = ReplacingMergeTree ORDER BY (topic, partition, offset) TTL time + INTERVAL 90 DAY SETTINGS ${DURABLE}`,

    `CREATE TABLE IF NOT EXISTS forgotten (user_mark String, trace_ids Array(String), at UInt64)
    ENGINE = MergeTree ORDER BY at SETTINGS ${DURABLE}`,

    `CREATE OR REPLACE VIEW open_arrivals AS
    WITH progress AS (SELECT lane, greatest(max(swept_until), max(flushed_until)) AS until FROM lane_progress WHERE lane != -2 GROUP BY lane)
    SELECT lane, at, claim, bucket, spans FROM arrivals LEFT JOIN progress USING (lane)
    WHERE lane != -2 AND notable AND at > (SELECT min(until) FROM progress) AND at > until`,

    `CREATE OR REPLACE VIEW open_sessions AS
    SELECT claim, sum(spans) AS span_count, fromUnixTimestamp64Milli(toInt64(max(at)), 'UTC') AS last_arrival
    FROM open_arrivals GROUP BY claim`,

    `CREATE OR REPLACE VIEW spans AS
    SELECT
      trace_id, ${hexId('stored.span_id')} AS span_id, ${hexId('stored.parent_span_id')} AS parent_span_id,
      name, service, environment, release, start_time, duration_ns / 1e6 AS duration_ms,
      ${attributeMap('attribute_keys', 'attribute_values')} AS attributes,
      error_cause, ${errorField('type')} AS error_type, ${errorField('message')} AS error_message,
      ${errorField('fingerprint')} AS error_fingerprint, bucket
    FROM ${CURRENT_SPANS}`,

    `CREATE OR REPLACE VIEW otel_traces AS
    SELECT
      start_time AS Timestamp, trace_id AS TraceId, ${hexId('span_id')} AS SpanId,
      ${hexId('parent_span_id')} AS ParentSpanId, trace_state AS TraceState, name AS SpanName,
      toLowCardinality(transform(kind, [1, 2, 3, 4, 5], ['Internal', 'Server', 'Client', 'Producer', 'Consumer'], 'Unspecified')) AS SpanKind,
      service AS ServiceName, ${attributeMap('resource_keys', 'resource_values')} AS ResourceAttributes,
      toString(scope_name) AS ScopeName, toString(scope_version) AS ScopeVersion,
      ${attributeMap('attribute_keys', 'attribute_values')} AS SpanAttributes, duration_ns AS Duration,
      toLowCardinality(transform(status_code, [1, 2], ['Ok', 'Error'], 'Unset')) AS StatusCode, status_message AS StatusMessage,
      event_times AS "Events.Timestamp", event_names AS "Events.Name",
      arrayMap((keys, fields) -> ${attributeMap('keys', 'fields')}, event_keys, event_values) AS "Events.Attributes",
      ${linkField(1, 'String')} AS "Links.TraceId", ${linkField(2, 'String')} AS "Links.SpanId",
      ${linkField(3, 'String')} AS "Links.TraceState", ${linkField(4, 'Map(String, String)')} AS "Links.Attributes"
    FROM ${CURRENT_SPANS}`,
  ],
};

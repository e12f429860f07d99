import { readdirSync, readFileSync } from 'node:fs';

const FOLDER = new URL('../../deploy/grafana/dashboards/', import.meta.url);

export const dashboards = readdirSync(FOLDER).map((file) => JSON.parse(readFileSync(new URL(file, FOLDER), 'utf8')));

const seconds = (time) => `toDateTime(${Math.floor(time / 1000)})`;
const day = (time) => `toDate('${new Date(time).toISOString().slice(0, 10)}')`;

/** Expands variables as Grafana does, and macros as its ClickHouse plugin does. */
function expand(sql, { from, to, ...variables }) {
  const interval = Math.ceil((to - from) / 60_000);
  return sql
    .replace(/\$\{(\w+):raw\}/g, (_, name) => variables[name] ?? 0)
    .replace(/\$__timeFilter\((\w+)\)/g, `$1 >= ${seconds(from)} AND $1 <= ${seconds(to)}`)
    .replace(/\$__dateFilter\((\w+)\)/g, `$1 >= ${day(from)} AND $1 <= ${day(to)}`)
    .replace(/\$__timeInterval\((\w+)\)/g, `toStartOfInterval(toDateTime($1), INTERVAL ${interval} second)`)
    .replaceAll('$__interval_s', interval)
    .replaceAll('$__fromTime', seconds(from))
    .replaceAll('$__toTime', seconds(to));
}

export const panelQueries = (view) =>
  dashboards.flatMap(({ title, panels }) =>
    panels.map((panel) => ({ name: `${title}: ${panel.title}`, panel, sql: expand(panel.targets[0].rawSql, view) })),
  );

const tags = (map) => `arrayMap(key -> map('key', key, 'value', ${map}[key]), mapKeys(${map}))`;
const TAGS = 'Array(Map(String, String))';
const SPAN_COLUMNS = `"TraceId" as traceID, "ServiceName" as serviceName, "SpanName" as operationName,
  multiply("Duration", 0.000001) as duration`;

/** What the plugin sends in its OpenTelemetry mode to search for traces. */
export const traceSearch = (view) =>
  expand(
    `SELECT ${SPAN_COLUMNS}, "Timestamp" as startTime FROM "spanfold"."otel_traces"
    WHERE (Timestamp >= $__fromTime AND Timestamp <= $__toTime) AND (ParentSpanId = '') AND (Duration > 0)
    ORDER BY Timestamp DESC, Duration DESC LIMIT 1000`,
    view,
  );

/** What it sends to show one trace. */
export const traceView = (traceId) => `
  WITH '${traceId}' as trace_id,
    (SELECT min(Start) FROM "spanfold"."otel_traces_trace_id_ts" WHERE TraceId = trace_id) as trace_start,
    (SELECT max(End) + 1 FROM "spanfold"."otel_traces_trace_id_ts" WHERE TraceId = trace_id) as trace_end
  SELECT ${SPAN_COLUMNS}, "SpanId" as spanID, "ParentSpanId" as parentSpanID,
    multiply(toUnixTimestamp64Nano("Timestamp"), 0.000001) as startTime,
    ${tags('"SpanAttributes"')} as tags, ${tags('"ResourceAttributes"')} as serviceTags,
    if("StatusCode" IN ('Error', 'STATUS_CODE_ERROR'), 2, 0) as statusCode,
    arrayMap(
      (name, timestamp, attributes) -> tuple(name, toString(toUnixTimestamp64Milli(timestamp)), ${tags('attributes')})
        ::Tuple(name String, timestamp String, fields ${TAGS}),
      "Events".Name, "Events".Timestamp, "Events".Attributes) AS logs,
    arrayMap(
      (traceID, spanID, attributes) -> tuple(traceID, spanID, ${tags('attributes')})
        ::Tuple(traceID String, spanID String, tags ${TAGS}),
      "Links".TraceId, "Links".SpanId, "Links".Attributes) AS references,
    "SpanKind" as kind, "StatusMessage" as statusMessage, "TraceState" as traceState
  FROM "spanfold"."otel_traces"
  WHERE traceID = trace_id AND "Timestamp" >= trace_start AND "Timestamp" <= trace_end LIMIT 1000`;

import type { Migration } from './migration.ts';

export const traceTimes: Migration = {
  version: 7,
  name: 'trace-times',
  statements: [
    // Grafana's trace view asks this table when a trace's spans started. Repeated rows change no minimum or maximum.
    `CREATE OR REPLACE VIEW otel_traces_trace_id_ts AS
    SELECT trace_id AS TraceId, start_time AS Start, start_time AS End FROM span_rows WHERE NOT superseded`,
  ],
};

/** The last day with traffic, so that an old file, or a clock far ahead, still gives answers. */
const LAST_DAY = "(SELECT max(day) FROM daily_totals WHERE day <= toDate(now(), 'UTC')) AS last_day";

const GROUP = 'g.fingerprint AS fingerprint, g.service AS service, g.environment AS environment';
const OPERATION = 'o.operation AS operation, o.surface AS surface, o.service AS service, o.environment AS environment';
export const time = (milliseconds: string) => `fromUnixTimestamp64Milli(toInt64(${milliseconds}), 'UTC')`;
const errorField = (field: string) => `JSONExtractString(digest, 2, '${field}')`;

export const DAILY_ANSWERS = [
  // Without FINAL, the filter is applied before any wide column is read.
  `CREATE OR REPLACE VIEW live_errors AS
  SELECT
    ${errorField('fingerprint')} AS fingerprint, service, environment,
    argMax(${errorField('type')}, start_time) AS error_type, argMax(${errorField('message')}, start_time) AS message,
    arraySort(groupUniqArray(toString(error_cause))) AS causes, count() AS failed_spans, uniqExact(trace_id) AS traces,
    min(start_time) AS first_seen, max(start_time) AS last_seen, argMax(trace_id, start_time) AS sample_trace_id
  FROM (
    SELECT trace_id, start_time, service, environment, error_cause, digest FROM span_rows
    WHERE at > (toUnixTimestamp(now()) - 3600) * 1000 AND error_cause != '' AND expires > now()
    ORDER BY version DESC LIMIT 1 BY trace_id, span_id
  )
  WHERE error_cause NOT IN ('http_4xx', 'cancelled')
  GROUP BY fingerprint, service, environment ORDER BY traces DESC, fingerprint`,

  `CREATE OR REPLACE VIEW widespread_errors AS
  WITH ${LAST_DAY}
  SELECT
    ${GROUP}, argMax(g.error_type, day) AS error_type, argMax(g.message, day) AS message,
    arraySort(groupUniqArrayArray(g.causes)) AS causes, uniqExactArray(g.users) AS users, sum(g.failures) AS failures,
    ${time('max(g.last_seen)')} AS last_seen, argMax(g.sample_trace_id, day) AS sample_trace_id
  FROM daily_totals FINAL ARRAY JOIN groups AS g
  WHERE day BETWEEN last_day - 6 AND last_day AND g.fingerprint IN (
    SELECT arrayJoin(groups.fingerprint) FROM daily_listed FINAL WHERE day BETWEEN last_day - 6 AND last_day)
  GROUP BY fingerprint, service, environment ORDER BY users DESC, failures DESC, fingerprint`,

  `CREATE OR REPLACE VIEW new_errors AS
  WITH ${LAST_DAY}
  SELECT * FROM widespread_errors INNER JOIN (
    SELECT ${GROUP}, ${time('min(g.first_seen)')} AS first_seen
    FROM daily_totals FINAL ARRAY JOIN groups AS g
    GROUP BY fingerprint, service, environment HAVING min(day) > last_day - 7
  ) AS firsts USING (fingerprint, service, environment)
  ORDER BY first_seen DESC, fingerprint`,

  `CREATE OR REPLACE VIEW error_hotspots AS
  WITH ${LAST_DAY}
  SELECT *, failures / calls AS failure_rate, failures / sum(failures) OVER (PARTITION BY environment) AS share_of_failures
  FROM (
    SELECT
      ${OPERATION}, sum(arraySum(o.causes.failures)) AS failures, uniqExactArray(o.affected) AS users,
      sum(o.total_calls) AS calls, sumMap(mapFromArrays(o.causes.cause, o.causes.failures)) AS causes
    FROM daily_totals FINAL ARRAY JOIN operations AS o WHERE day BETWEEN last_day - 6 AND last_day
    GROUP BY operation, surface, service, environment HAVING failures > 0
  )
  ORDER BY failures DESC, operation`,

  // With no change, the affected users fall into the two weeks as their traffic does: z is the binomial test of that.
  // Each counts once a week, so that one unlucky person's daily failures are no trend.
  `CREATE OR REPLACE VIEW error_trends AS
  WITH ${LAST_DAY}, active / (active + active_before) AS expected
  SELECT
    operation, surface, service, environment, if(z > 0, 'rising', 'falling') AS trend, users, users_before,
    affected / active AS share, affected_before / active_before AS share_before,
    (users - (users + users_before) * expected) / sqrt((users + users_before) * expected * (1 - expected)) AS z
  FROM (
    SELECT
      ${OPERATION},
      uniqExactArrayIf(o.affected, day > last_day - 7) AS users, uniqExactArrayIf(o.affected, day <= last_day - 7) AS users_before,
      sumIf(length(o.affected), day > last_day - 7) AS affected, sumIf(length(o.affected), day <= last_day - 7) AS affected_before,
      sumIf(o.total_users, day > last_day - 7) AS active, sumIf(o.total_users, day <= last_day - 7) AS active_before
    FROM daily_totals FINAL ARRAY JOIN operations AS o WHERE day BETWEEN last_day - 13 AND last_day
    GROUP BY operation, surface, service, environment
    HAVING active > 0 AND active_before > 0 AND users + users_before >= 5
  )
  WHERE abs(z) >= 3 AND sign(z) = sign(share - share_before)
  ORDER BY z DESC, operation`,
];

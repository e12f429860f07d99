import { DURABLE, type Migration } from './migration.ts';

const OUTCOMES = ['success', 'struggled', 'abandoned', 'unknown'];

/**
 * A cluster's label is its most typical intent, and of two alike the shorter; the hash settles a tie.
 * The label is stored nowhere, so it goes when its task does.
 */
const LABEL_RANK = 'm.typicality - length(t.intent) / 1e3 + m.intent_key % 1000 / 1e9';

export const clusters: Migration = {
  version: 5,
  name: 'clusters',
  statements: [
    `CREATE TABLE IF NOT EXISTS cluster_centres (
      cluster UInt64, size UInt64 COMMENT 'Distinct intents', sum String COMMENT 'Of their vectors: float32, in base64',
      version UInt64, expires DateTime('UTC')
    )
    ENGINE = ReplacingMergeTree(version) ORDER BY cluster TTL expires SETTINGS ${DURABLE}`,

    `CREATE TABLE IF NOT EXISTS cluster_members (
      intent_key UInt64 COMMENT 'cityHash64 of the intent', cluster UInt64, typicality Float32,
      version UInt64, expires DateTime('UTC')
    )
    ENGINE = ReplacingMergeTree(version) ORDER BY intent_key TTL expires SETTINGS ${DURABLE}`,

    `CREATE TABLE IF NOT EXISTS lone_intents (
      task_id String, session_id String, intent String COMMENT 'Was like no other when it arrived',
      written UInt64, expires DateTime('UTC')
    )
    ENGINE = ReplacingMergeTree(written) ORDER BY task_id TTL expires SETTINGS ${DURABLE}`,

    `CREATE OR REPLACE VIEW clustered_tasks AS
    SELECT t.*, if(m.cluster = 0, '', lower(leftPad(hex(m.cluster), 16, '0'))) AS cluster_id, ${LABEL_RANK} AS label_rank
    FROM task_rows AS t
    LEFT ANY JOIN (SELECT intent_key, cluster, typicality FROM cluster_members FINAL) AS m
    ON cityHash64(t.intent) = m.intent_key
    SETTINGS join_use_nulls = 0`,

    'CREATE OR REPLACE VIEW tasks AS SELECT * EXCEPT label_rank FROM clustered_tasks',

    `CREATE OR REPLACE VIEW intent_clusters AS
    SELECT cluster_id, argMax(intent, label_rank) AS label, count() AS task_count, min(start_time) AS first_seen, max(start_time) AS last_seen
    FROM clustered_tasks WHERE cluster_id != '' GROUP BY cluster_id`,

    `CREATE OR REPLACE VIEW cluster_outcomes AS
    SELECT cluster_id, argMax(best_intent, best_rank) OVER (PARTITION BY cluster_id) AS label,
      * EXCEPT (cluster_id, best_intent, best_rank)
    FROM (
      SELECT
        cluster_id, argMax(intent, label_rank) AS best_intent, max(label_rank) AS best_rank, kind, count() AS task_count,
        ${OUTCOMES.map((outcome) => `countIf(outcome = '${outcome}') AS ${outcome}`).join(', ')},
        success / nullIf(task_count - unknown, 0) AS success_rate,
        sum(t.input_tokens) AS input_tokens, sum(t.output_tokens) AS output_tokens,
        countIf(t.cost_usd IS NULL AND t.input_tokens + t.output_tokens > 0) AS unpriced_tasks,
        if(unpriced_tasks > 0, NULL, sum(t.cost_usd)) AS cost_usd
      FROM clustered_tasks AS t WHERE cluster_id != '' GROUP BY cluster_id, kind
    )`,
  ],
};

import { contains, ORIGIN, type Page, startsIn, where } from './conditions.ts';
import { OUTCOMES, parseListQuery } from './filters.ts';
import { listGrouped } from './grouped-list.ts';
import type { Source } from './source.ts';

/** A cluster's tasks in a period. */
export interface ClusterSummary {
  cluster_id: string;
  /** The most typical intent among these tasks. */
  label: string;
  task_count: number;
  success: number;
  struggled: number;
  abandoned: number;
  unknown: number;
  /** Of the tasks with a known outcome; null with none. */
  success_rate: number | null;
  /** Null when any call had no price. */
  cost_usd: number | null;
  last_seen: number;
}

export async function listClusters({ db, settings }: Source, given: unknown = {}): Promise<Page<ClusterSummary>> {
  const query = parseListQuery('clusters', given);
  const tasks = where(
    query,
    { ...ORIGIN, kind: 'kind = ?' },
    startsIn(query, settings.stretches.maxDuration),
    "cluster_id != ''",
  );
  const labels = where(query, { search: contains('label') });
  const clusters = `
    SELECT
      cluster_id, argMax(intent, label_rank) AS label, count() AS task_count,
      ${OUTCOMES.map((outcome) => `countIf(outcome = '${outcome}') AS ${outcome}`).join(', ')},
      success / nullIf(task_count - unknown, 0) AS success_rate,
      if(countIf(t.cost_usd IS NULL AND input_tokens + output_tokens > 0) > 0, NULL, sum(t.cost_usd)) AS cost_usd,
      toUnixTimestamp64Milli(max(start_time)) AS last_seen
    FROM clustered_tasks AS t WHERE ${tasks.sql} GROUP BY cluster_id HAVING ${labels.sql}`;
  return listGrouped(db, clusters, { ...tasks.parameters, ...labels.parameters }, query, 'cluster_id');
}

import { createInterface } from 'node:readline';
import type { Cluster } from '../analysis/clusters/group.ts';
import type { Clustering, Intent } from '../analysis/clusters/index.ts';
import type { Database } from '../clickhouse/database.ts';

/** The rows of `stretches` that a refresh takes in, as times in microseconds. */
type Changed = { since: number; version: number };

const LONE_TASKS_RETRIED = 1000;
/** Rows outlive their last task by this much, so that a busy intent is renewed once a day and not at every refresh. */
const SPARE_SECONDS = 86_400;

const CHANGED_TASKS = `
  SELECT task_id, session_id, intent, written, expires FROM stretches
  ARRAY JOIN tasks.task_id AS task_id, tasks.intent AS intent
  WHERE written > {since:UInt64} AND written <= {version:UInt64} AND intent != ''`;
const HAS_NO_CLUSTER = 'cityHash64(intent) NOT IN (SELECT intent_key FROM cluster_members)';
const UNSEEN_TASKS = `${CHANGED_TASKS} AND ${HAS_NO_CLUSTER}
  AND cityHash64(task_id, intent) NOT IN (SELECT cityHash64(task_id, intent) FROM lone_intents)`;

export async function hasUnseenTasks(db: Database, changed: Changed): Promise<boolean> {
  return (await db.rows(`${UNSEEN_TASKS} LIMIT 1`, changed)).length > 0;
}

interface ExpiringIntent extends Intent {
  expires: number;
}

/** The new intents and the latest lone ones, in the order of their hashes, which makes each page a fair sample. */
export async function* unassignedIntents(db: Database, changed: Changed, pageSize: number) {
  const query = `
    SELECT toString(cityHash64(intent)) AS key, intent AS text, toUInt32(uniqExact(task_id)) AS tasks,
      toUInt32(max(t.expires)) + ${SPARE_SECONDS} AS expires
    FROM (
      ${CHANGED_TASKS}
      UNION ALL
      (SELECT * FROM lone_intents WHERE ${HAS_NO_CLUSTER} ORDER BY written DESC, task_id LIMIT ${LONE_TASKS_RETRIED})
    ) AS t WHERE ${HAS_NO_CLUSTER} GROUP BY intent ORDER BY cityHash64(intent)`;
  let page: ExpiringIntent[] = [];
  const input = await db.stream(query, 'JSONEachRow', changed);
  try {
    for await (const line of createInterface({ input })) {
      if (page.push(JSON.parse(line)) < pageSize) continue;
      yield page;
      page = [];
    }
  } finally {
    input.destroy();
  }
  if (page.length > 0) yield page;
}

export async function readClusters(db: Database): Promise<Cluster[]> {
  const rows = await db.rows<{ id: string; intents: number; sum: string }>(
    'SELECT toString(cluster) AS id, toFloat64(size) AS intents, sum FROM cluster_centres FINAL WHERE expires > now() ORDER BY cluster',
  );
  return rows.map(({ id, intents, sum }) => ({
    id,
    size: intents,
    sum: new Float32Array(new Uint8Array(Buffer.from(sum, 'base64')).buffer),
  }));
}

/** Centres go first: if the members are then lost, their intents find the same centres again. */
export async function writeClustering(db: Database, clustering: Clustering, page: ExpiringIntent[]): Promise<void> {
  const version = await db.now();
  const expires = page.reduce((latest, intent) => Math.max(latest, intent.expires), 0);
  const centres = clustering.changed.map(({ id, size, sum }) => {
    const bytes = Buffer.from(sum.buffer, sum.byteOffset, sum.byteLength);
    return { cluster: id, size, sum: bytes.toString('base64'), version, expires };
  });
  await db.insert('cluster_centres', centres);
  await db.insert(
    'cluster_members',
    clustering.assignments.map(({ key, clusterId, typicality }) => ({
      intent_key: key,
      cluster: clusterId,
      typicality,
      version,
      expires,
    })),
  );
}

export function keepLoneTasks(db: Database, changed: Changed): Promise<void> {
  return db.command(`INSERT INTO lone_intents ${UNSEEN_TASKS}`, changed);
}

/** An intent that has come again, and its cluster, are kept for as long as the new task. */
export async function renewMembers(db: Database, changed: Changed): Promise<void> {
  const outlived = `
    SELECT m.intent_key AS intent_key, m.cluster AS cluster, m.typicality AS typicality, m.version + 1 AS version,
      t.needed + ${SPARE_SECONDS} AS expires
    FROM cluster_members AS m FINAL
    JOIN (SELECT cityHash64(intent) AS intent_key, max(expires) AS needed FROM (${CHANGED_TASKS}) GROUP BY intent_key) AS t
    ON m.intent_key = t.intent_key WHERE m.expires < t.needed`;
  if ((await db.rows(`${outlived} LIMIT 1`, changed)).length === 0) return;
  await db.command(
    `INSERT INTO cluster_centres
    SELECT c.cluster, c.size, c.sum, c.version + 1, m.needed FROM cluster_centres AS c FINAL
    JOIN (SELECT cluster, max(expires) AS needed FROM (${outlived}) GROUP BY cluster) AS m
    ON c.cluster = m.cluster WHERE c.expires < m.needed`,
    changed,
  );
  await db.command(`INSERT INTO cluster_members ${outlived}`, changed);
}

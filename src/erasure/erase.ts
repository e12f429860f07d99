import { setTimeout as sleep } from 'node:timers/promises';
import { type Database, type Parameters, valueTable } from '../clickhouse/database.ts';
import type { Settings } from '../config/settings.ts';
import { updateDays } from '../derived/daily-totals.ts';
import { refreshDerived } from '../derived/index.ts';
import { FORGOTTEN_POLL_MS, userMark } from '../ingest/forgotten.ts';
import { type Closer, closeSessions } from '../sessions/close.ts';
import { inTraces } from '../sessions/stored-spans.ts';
import { findTraces } from './find-traces.ts';

/** Long enough for every running writer to read the list and store what it had taken before. */
const WRITERS_LEARN_MS = 2.5 * FORGOTTEN_POLL_MS;

/** Rewrites the files, where a plain DELETE would only hide the rows. */
const remove = (db: Database, table: string, condition: string, parameters?: Parameters) =>
  db.command(
    `ALTER TABLE ${table} DELETE WHERE ${condition} SETTINGS mutations_sync = 2, allow_nondeterministic_mutations = 1`,
    parameters,
  );

/** Removes a person from every table, and returns how many traces were theirs. If it stops halfway, run it again. */
export async function erase(closer: Closer, settings: Settings, ids: readonly string[]): Promise<number> {
  const { db } = closer;
  const record = (trace_ids: string[]) =>
    db.insert(
      'forgotten',
      ids.map((id) => ({ user_mark: userMark(id), trace_ids, at: Date.now() })),
    );
  await record([...new Set((await findTraces(db, ids)).map((place) => place.traceId))]);
  await sleep(WRITERS_LEARN_MS);
  const places = await findTraces(db, ids);
  const traceIds = new Set(places.map((place) => place.traceId));
  await record([...traceIds]);
  const found = traceIds.size;
  // An earlier try may have removed the spans and stopped there.
  const earlier = 'SELECT DISTINCT arrayJoin(trace_ids) AS id FROM forgotten WHERE user_mark IN {marks:Array(String)}';
  for (const { id } of await db.rows<{ id: string }>(earlier, { marks: ids.map(userMark) })) traceIds.add(id);

  await remove(db, 'span_rows', inTraces(traceIds));
  await remove(db, 'ratings', inTraces(traceIds));
  await rewriteSessions(closer, settings, ids, traceIds);
  await remove(db, 'trace_claims', `lower(hex(trace)) IN (${valueTable('id String', traceIds)})`);
  await removeFromDailyTables(db, settings, ids, traceIds);
  return found;
}

/** Analyses their sessions again without them, so a shared one keeps its other users, and then drops the old rows. */
async function rewriteSessions(
  closer: Closer,
  settings: Settings,
  ids: readonly string[],
  traceIds: Set<string>,
): Promise<void> {
  const { db } = closer;
  const stored = await db.rows<{ claim: number; bucket: number; session_id: string }>(
    `SELECT DISTINCT claim, bucket, session_id FROM stretches WHERE session_id IN (
      SELECT session_id FROM stretches LEFT ARRAY JOIN trace_ids AS trace_id
      WHERE ${inTraces(traceIds)} OR session_id IN {fallbacks:Array(String)} OR hasAny(operations.user_id, {ids:Array(String)}))`,
    { ids, fallbacks: ids.map((id) => `user:${id}`) },
  );
  const before = await db.now();
  await closeSessions(
    closer,
    stored.map(({ claim, bucket }) => ({ claim, bucket, traceId: '' })),
  );
  await refreshDerived(db, settings);

  const parameters = { sessions: [...new Set(stored.map((row) => row.session_id))], before, ids };
  const theirs = 'session_id IN {sessions:Array(String)}';
  const kept = await db.rows<{ session_id: string }>(`SELECT session_id FROM sessions WHERE ${theirs}`, parameters);
  const gone = parameters.sessions.filter((id) => !kept.some((row) => row.session_id === id));
  const isGone = 'session_id IN {gone:Array(String)}';
  for (const table of ['lone_intents', 'language_model_answers']) await remove(db, table, theirs, parameters);
  await remove(db, 'odd_runs', isGone, { gone });
  await remove(db, 'stretches', `${isGone} OR ${theirs} AND version < {before:UInt64}`, { ...parameters, gone });
}

/** The daily tables outlive the sessions, and know a user by a hash of the id. A slot's earlier rows go with theirs. */
async function removeFromDailyTables(
  db: Database,
  settings: Settings,
  ids: readonly string[],
  traceIds: Set<string>,
): Promise<void> {
  const rows = await db.rows<{ key: string; days: number[] }>(
    `SELECT concat(slot, '\\t', version) AS key, arrayDistinct(arrayMap(place -> JSONExtractUInt(place, 1), operations.place)) AS days
    FROM daily_parts INNER JOIN (
      SELECT slot, max(version) AS last FROM daily_parts LEFT ARRAY JOIN failures.sample_trace_id AS trace_id
      WHERE hasAny(users, arrayMap(id -> cityHash64(id, ''), {ids:Array(String)})) OR ${inTraces(traceIds)} GROUP BY slot
    ) AS theirs USING (slot) WHERE version <= last`,
    { ids },
  );
  const keys = rows.map(({ key }) => key);
  await remove(db, 'daily_parts', `(slot, version) IN (${valueTable('slot UInt64, version UInt64', keys)})`);
  const days = [...new Set(rows.flatMap((row) => row.days))];
  await updateDays(db, days, settings);
  for (const table of ['daily_totals', 'daily_listed', 'run_baselines'])
    await db.command(`OPTIMIZE TABLE ${table} FINAL`);
}

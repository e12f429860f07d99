import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Database } from '../../src/clickhouse/database.ts';
import { MIGRATIONS } from '../../src/clickhouse/migrations/index.ts';
import { replicated, replicatedWriting } from '../../src/clickhouse/replicas.ts';
import { openStore } from '../../src/clickhouse/store.ts';
import { settingsSchema } from '../../src/config/settings.ts';
import { inTraces } from '../../src/sessions/stored-spans.ts';
import { startServerWithZooKeeper } from './replicated-server.ts';

const world = {};
const as = (settings, database) => new Database({ ...world.server.connection, settings }, database);

function open(more) {
  const { url, username: user, password } = world.server.connection;
  return openStore(settingsSchema.parse({ clickhouse: { url, user, password, ...more } }));
}

beforeAll(async () => {
  world.server = await startServerWithZooKeeper();
  world.writing = await replicatedWriting(world.server.connection, { cluster: 'three_replicas' });
  await as({}, 'system').command('CREATE DATABASE spanfold');
});
afterAll(() => world.server?.stop());

test('an insert waits for every replica of the cluster, and may run beside others', async () => {
  const sql = "SELECT getSetting('insert_quorum') AS quorum, getSetting('insert_quorum_parallel') AS parallel";
  expect(await as(world.writing).rows(sql)).toEqual([{ quorum: 3, parallel: true }]);
});

test.each([
  [{ cluster: 'absent' }, 'no cluster named absent'],
  [{ cluster: 'two_shards' }, 'has 2 shards'],
  [{ cluster: 'three_replicas', quorum: 4 }, 'has 3 replicas'],
  [{ cluster: 'three_replicas' }, 'is not Replicated'],
])('%o is refused: %s', async (settings, message) => {
  await expect(open(settings)).rejects.toThrow(message);
});

describe('replicated tables', () => {
  beforeAll(async () => {
    const creations = MIGRATIONS.flatMap(({ statements }) => statements).filter((sql) => !sql.startsWith('ALTER'));
    for (const statement of creations) await as(world.writing).command(replicated(statement));
  });

  test('are all that the migrations create, and none drops a repeated insert', async () => {
    const kinds = await as({}).rows(`
      SELECT DISTINCT engine LIKE 'Replicated%' AS replicated, engine_full LIKE '%deduplication_window = 0%' AS keeps
      FROM system.tables WHERE database = 'spanfold' AND engine NOT LIKE '%View'`);
    expect(kinds).toEqual([{ replicated: 1, keeps: 1 }]);
  });

  test("find nothing wrong with a deletion by trace ids, given the writer's settings", async () => {
    const deletion = `ALTER TABLE span_rows DELETE WHERE ${inTraces(new Set(['ab'.repeat(16)]))}`;
    await expect(as({}).command(deletion)).rejects.toThrow('allow_nondeterministic_mutations');
    // It passes every check, and stops only because this server's tables are read-only.
    await expect(as(world.writing).command(deletion)).rejects.toThrow('Cannot assign mutation');
  });
});

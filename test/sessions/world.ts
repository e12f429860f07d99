import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach } from 'vitest';
import { openStore } from '../../src/clickhouse/store.ts';
import { settingsSchema } from '../../src/config/settings.ts';
import { protobufFromJson } from '../../src/otlp/from-json.ts';
import { spanWriterFor } from '../../src/service/assemble.ts';
import { createLog } from '../../src/service/log.ts';
import { createCloser } from '../../src/sessions/closer.ts';
import { sweep } from '../../src/sessions/sweep.ts';
import { request } from '../support/requests.ts';

const EMPTIED = ['span_rows', 'trace_claims', 'arrivals', 'lane_progress', 'stretches', 'ratings'];
const MINUTE = 60_000;

/** A real ClickHouse, with the lanes' clocks in the test's hands. Times are minutes since the test began. */
export function useWorld() {
  const dataDir = mkdtempSync(join(tmpdir(), 'spanfold-sessions-'));
  const parse = (settings) => settingsSchema.parse({ dataDir, ...settings });
  const world = {
    db: undefined,
    origin: 0,

    async arrive(minute, spans, { lane = 0, settings = {} } = {}) {
      const writer = await spanWriterFor(world.db, parse(settings), { lingerMs: 0 });
      const { protobuf } = protobufFromJson(JSON.stringify(request(spans.flat())));
      await writer.addRequest(protobuf, lane, world.origin + minute * MINUTE);
    },

    /** A sweep by a processor that has just started, and so remembers nothing. Returns how many sessions it closed. */
    sweepAt(minute, { lanes = [0, 1, 2], settings = {}, db = world.db } = {}) {
      const until = world.origin + (minute - 30) * MINUTE;
      return sweep(
        createCloser(db, parse(settings), createLog('silent')),
        lanes.map((lane) => ({ lane, until })),
      );
    },

    select: async (sql) => (await world.db.rows(sql)).map(Object.values),
    sessions: () => world.select('SELECT session_id, span_count, run_count FROM sessions ORDER BY session_id'),

    async reset() {
      await Promise.all(EMPTIED.map((table) => world.db.command(`TRUNCATE TABLE ${table}`)));
      world.origin = Date.now();
    },
  };
  const opened = [];
  beforeAll(async () => {
    opened.push(await openStore(parse({})));
    world.db = opened[0].db;
    // A plain SELECT must be right before any merge.
    await world.db.command('SYSTEM STOP MERGES');
  });
  beforeEach(world.reset);
  afterAll(async () => {
    await opened[0]?.close();
    rmSync(dataDir, { recursive: true, force: true });
  });
  return world;
}

/** The database as a process sees it that freezes before its first insert into `table`, until `wake` is called. */
export function freezingBefore(db, table) {
  const signals = {};
  const frozen = new Promise((resolve) => Object.assign(signals, { freeze: resolve }));
  const awake = new Promise((resolve) => Object.assign(signals, { wake: resolve }));
  const slow = Object.create(db);
  slow.insert = async (target, rows) => {
    if (target === table) {
      signals.freeze();
      await awake;
    }
    return db.insert(target, rows);
  };
  return { db: slow, frozen, wake: signals.wake };
}

import { describe, expect, test, vi } from 'vitest';
import { dailyTables } from '../../src/derived/daily.ts';
import { refreshDerived } from '../../src/derived/index.ts';
import { spanWriterFor } from '../../src/service/assemble.ts';
import { ask, BOOM, request, span } from '../stretch/made-up.ts';
import { onDay, useStore } from './store.ts';

const world = useStore();
const by = (user, more) => ({ 'session.id': `of ${user}`, 'user.id': user, ...more });
const failing = (users, at, more) => users.map((user) => span('draw', at, by(user, { thrown: BOOM, ...more })));
const groups = () =>
  world.select('SELECT toDayOfMonth(day), failures, users FROM error_groups ORDER BY day, environment');
const operations = () =>
  world.select(`SELECT operation, surface, cause, failures, users, total_calls, total_users FROM operation_errors
    ORDER BY day, operation, surface, cause`);
const refresh = async (version) =>
  dailyTables.refresh(world.db, { since: 0, version: version ?? (await world.db.now()) }, world.settings);

/** As if some time had passed: what is stored so far is no longer taken in again for being recent. */
async function settle() {
  for (const table of ['arrivals', 'trace_claims']) {
    await world.db.command(`ALTER TABLE ${table} UPDATE written = written - 60000 WHERE 1 SETTINGS mutations_sync = 1`);
  }
  const now = await world.db.now();
  await world.db.insert('refresh_progress', [{ name: 'daily', refreshed_until: now }]);
  return now;
}

describe('error_groups', () => {
  test('describes a group, with a row for each environment', async () => {
    const thrown = (id) => ({
      type: 'CartError',
      message: `No cart ${id}`,
      stack: 'CartError\n    at total (/app/cart.js:1:2)',
    });
    const last = span('draw', 60, by('ben', { thrown: thrown(2), 'spanfold.error.cause': 'tool_error' }));
    await world.send([
      span('draw', 0, by('ana', { thrown: thrown(1) })),
      last,
      span('draw', 0, by('cy', { thrown: thrown(3), environment: 'staging' })),
    ]);
    const [fingerprint, seen] = [last.error.fingerprint, ['2026-12-10 09:00:00.000', '2026-12-10 09:01:00.000']];
    expect(await world.select('SELECT * FROM error_groups ORDER BY environment')).toEqual([
      [
        '2026-12-10',
        fingerprint,
        'stack',
        'CartError',
        'No cart <id>',
        ['exception', 'tool_error'],
        2,
        2,
        ...seen,
        last.traceId,
        'shop',
        '',
      ],
      [
        '2026-12-10',
        fingerprint,
        'stack',
        'CartError',
        'No cart <id>',
        ['exception'],
        1,
        1,
        seen[0],
        seen[0],
        expect.any(String),
        'shop',
        'staging',
      ],
    ]);
  });

  test('lists a day when three users hit the group in the seven days that end on it, and counts that day alone', async () => {
    await world.send([
      failing(['ana'], onDay(1)),
      failing(['ben', 'ben'], onDay(4)),
      failing(['cy'], onDay(7)),
      failing(['ben'], onDay(8)),
    ]);
    expect(await groups()).toEqual([[7, 1, 1]]);
  });

  test('each session with no user counts as one', async () => {
    await world.send(['a', 'a', 'b', 'c'].map((id) => span('draw', 0, { 'session.id': id, thrown: BOOM })));
    expect(await groups()).toEqual([[10, 4, 3]]);
  });

  test('a late span corrects its own day, and lists the later days that it completes', async () => {
    await world.send([failing(['ana'], onDay(8)), failing(['ben'], onDay(10))]);
    expect(await groups()).toEqual([]);
    await settle();
    await world.send(failing(['cy'], onDay(8, 5)));
    expect(await groups()).toEqual([[10, 1, 1]]);
    expect(await operations()).toMatchObject([
      ['draw', '', 'exception', 2, 2, 2, 2],
      ['draw', '', 'exception', 1, 1, 1, 1],
    ]);
  });

  test('a stretch that runs past midnight counts on both days', async () => {
    const users = ['ana', 'ben', 'cy'];
    await world.send([failing(users, 14.9 * 3600), failing(users, 15.1 * 3600)]);
    await settle();
    await world.send(failing(['di'], onDay(11)));
    expect(await groups()).toEqual([
      [10, 3, 3],
      [11, 4, 4],
    ]);
  });
});

describe('operation_errors', () => {
  test('counts failures and users by cause and surface, beside all calls and users, and leaves out a 4xx', async () => {
    const web = { 'spanfold.surface': 'web' };
    await world.send([
      failing(['ana', 'ana', 'ben'], 0, web),
      span('draw', 1, by('ben', { ...web, failed: '' })),
      span('draw', 2, by('cy', { ...web, 'http.response.status_code': 404 })),
      failing(['di'], 0),
    ]);
    expect(await operations()).toEqual([
      ['draw', '', 'exception', 1, 1, 1, 1],
      ['draw', 'web', 'exception', 3, 2, 5, 3],
      ['draw', 'web', 'status_error', 1, 1, 5, 3],
    ]);
  });

  const visit = (id, thrown) => {
    const parent = request(0, 200, { kind: 2, 'spanfold.surface': 'api' });
    return [parent, span(`load ${id}`, 0, { parent, thrown }), span(`load ${id + 1}`, 0.1, { parent })];
  };

  test('counts the calls of traces that make no session, each trace as a user', async () => {
    const spans = [visit(10, BOOM), visit(20), visit(20), visit(30)];
    await world.send(spans);
    await world.send(spans);
    expect(await operations()).toEqual([['load <id>', 'api', 'exception', 1, 1, 8, 4]]);
  });

  test('counts a batch of nothing but such traces, and then lets the service rest', async () => {
    await world.send(visit(10, BOOM));
    await world.db.command('ALTER TABLE stretches UPDATE written = 1 WHERE 1 SETTINGS mutations_sync = 1');
    await world.send(visit(20));
    expect(await operations()).toEqual([['load <id>', 'api', 'exception', 1, 1, 4, 2]]);

    const later = (await world.db.now()) + world.settings.session.idle * 1000 + 1000;
    await world.db.insert('refresh_progress', [{ name: 'daily', refreshed_until: later }]);
    const rows = vi.spyOn(world.db, 'rows');
    await refreshDerived(world.db, world.settings);
    expect(rows).toHaveBeenCalledOnce();
    rows.mockRestore();
  });

  test('does not count them again when other sessions close', async () => {
    await world.send([visit(10), visit(20, BOOM)]);
    const since = await settle();
    await world.send(failing(['ana'], 5));
    expect(await world.db.rows(`SELECT bucket FROM daily_parts WHERE slot = bucket AND version > ${since}`)).toEqual(
      [],
    );
    expect(await operations()).toContainEqual(['load <id>', 'api', 'exception', 1, 1, 4, 2]);
  });

  test('counts those of live traffic when their lane has been swept', async () => {
    const writer = await spanWriterFor(world.db, world.settings, { lingerMs: 0 });
    const at = Date.now();
    await writer.addSpans(
      visit(10).map(({ raw }) => raw),
      7,
      at,
      Math.floor(at / 1000) + 3600,
    );
    await world.send(
      [BOOM, undefined].map((thrown) => span('load 1', 3600, by('ana', { thrown, 'spanfold.surface': 'api' }))),
    );
    expect(await operations()).toEqual([['load <id>', 'api', 'exception', 1, 1, 2, 1]]);
    await world.db.insert('lane_progress', [{ lane: 7, swept_until: at }]);
    await refresh();
    expect(await operations()).toEqual([['load <id>', 'api', 'exception', 1, 1, 4, 2]]);
  });

  test.each([1, -3 * 3600])(
    'counts such a trace once when a late span at %i seconds makes it a session',
    async (at) => {
      const spans = visit(10);
      await world.send([spans, visit(20, BOOM)]);
      await settle();
      await world.send([span('login', at, by('ana', { parent: spans[0], took: 4 * 3600 }))]);
      expect(await operations()).toEqual([['load <id>', 'api', 'exception', 1, 1, 4, 2]]);
    },
  );
});

test('model_usage adds up by day, model and agent, with no cost for a model with no price', async () => {
  await world.send([
    ask('A', 0, by('ana')),
    ask('B', 0, by('ben')),
    ask('C', 9, by('ben', { 'gen_ai.request.model': 'own', 'spanfold.agent': 'x' })),
  ]);
  expect(
    await world.select(
      'SELECT model, agent, calls, input_tokens, output_tokens, cost_usd FROM model_usage ORDER BY model',
    ),
  ).toEqual([
    ['gpt-4o-mini', '', 2, 200, 20, expect.closeTo(0.000042, 9)],
    ['own', 'x', 1, 100, 10, null],
  ]);
});

test('replays, and refreshers that run at once, change nothing', async () => {
  const spans = failing(['ana', 'ben', 'cy'], 0);
  await world.send(spans);
  await Promise.all([world.send(spans), refresh(), refresh()]);
  expect(await groups()).toEqual([[10, 3, 3]]);
  expect(await operations()).toEqual([['draw', '', 'exception', 3, 3, 3, 3]]);
});

test('rows are retracted when a late root shows that three sessions were one user, whatever a slow refresher writes', async () => {
  const roots = [0, 1, 2].map((at) => span('handle', at, by('ana')));
  await world.send(roots.map((parent) => span('draw', 3, { parent, thrown: BOOM })));
  expect(await groups()).toEqual([[10, 3, 3]]);
  const stale = await world.db.rows('SELECT day, version + 1 AS version, groups FROM daily_listed FINAL');

  await world.send(roots);
  await world.db.insert('daily_listed', stale);
  expect(await groups()).toEqual([]);
  expect(await operations()).toEqual([['draw', '', 'exception', 3, 1, 3, 1]]);
});

test('a day keeps what has expired when a late span corrects it', async () => {
  await world.send([failing(['ana', 'ben', 'cy'], 0), span('draw', 0)]);
  for (const table of ['stretches', 'span_rows', 'trace_claims', 'arrivals'])
    await world.db.command(`TRUNCATE TABLE ${table}`);
  await world.db.command('ALTER TABLE daily_parts UPDATE first_expiry = now() - 1 WHERE 1 SETTINGS mutations_sync = 1');

  await world.send(failing(['di'], 5));
  expect(await groups()).toEqual([[10, 4, 4]]);
  expect(await operations()).toEqual([['draw', '', 'exception', 4, 4, 5, 5]]);
});

test('a refresh writes only the days that changed', async () => {
  await world.send([1, 2, 3, 4].map((day) => failing(['ana'], onDay(day))));
  const since = await settle();
  await world.send(failing(['ben'], onDay(2)));
  expect(await world.db.rows(`SELECT DISTINCT day FROM daily_totals WHERE version > ${since}`)).toEqual([
    { day: '2026-12-02' },
  ]);
});

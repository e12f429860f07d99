import { describe, expect, test } from 'vitest';
import { agentTurn, hexId, span } from '../support/requests.ts';
import { freezingBefore, useWorld } from './world.ts';

const world = useWorld();
const S1 = { 'session.id': 's1', 'user.id': 'u1' };
const HOUR = 3600;
const turn = (trace, at, ids = S1) => agentTurn(trace, at, {}, { everywhere: ids });
const event = (id, at, name, more = {}) => span(`${id}/e`, { name, at, with: { ...S1, ...more } });

describe('the idle clock', () => {
  test('a session closes 30 minutes after its last arrival, whatever its spans say the time is', async () => {
    await world.arrive(0, turn('a', 0));
    await world.arrive(20, turn('b', 60));
    expect([await world.sweepAt(29), await world.sweepAt(31), await world.sweepAt(49)]).toEqual([0, 0, 0]);
    expect([await world.sweepAt(51), await world.sweepAt(90)]).toEqual([1, 0]);
    expect(await world.sessions()).toEqual([['s1', 8, 2]]);
  });

  test('what was put off is closed in the end, even in a stretch far from the later spans', async () => {
    await world.arrive(0, turn('old', -50 * HOUR));
    for (const minute of [20, 45, 70]) await world.arrive(minute, turn(`new${minute}`, minute * 60));
    for (const minute of [31, 51, 76, 95]) expect(await world.sweepAt(minute)).toBe(0);
    await world.sweepAt(101);
    expect(await world.sessions()).toEqual([['s1', 16, 4]]);
  });

  test('a sweep that is far behind keeps what it did before a fault', async () => {
    for (const minute of [0, 60]) await world.arrive(minute, turn(`t${minute}`, 0, { 'session.id': `s${minute}` }));
    const failing = Object.create(world.db);
    failing.insert = (table, rows) =>
      rows[0]?.session_id === 's60' ? Promise.reject(new Error('down')) : world.db.insert(table, rows);
    await expect(world.sweepAt(120, { db: failing })).rejects.toThrow('down');
    expect([await world.sweepAt(120), (await world.sessions()).length]).toEqual([1, 2]);
  });

  test('a span a year ahead neither closes other sessions nor holds its own open', async () => {
    await world.arrive(0, [...turn('a', 0), span('a/ahead', { parent: 'root', at: 365 * 24 * HOUR, with: S1 })]);
    await world.arrive(25, turn('b', 0, { 'session.id': 's2' }));
    await world.sweepAt(31);
    expect(
      await world.select("SELECT session_id, span_count, dateDiff('second', start_time, end_time) FROM sessions"),
    ).toEqual([['s1', 5, 3]]);
  });

  test.each([
    [
      'stated',
      (minute) => event(`tick${minute}`, minute * 61 + (minute % 3) * 50, 'poll', { 'spanfold.background': true }),
    ],
    ['detected', (minute) => event(`tick${minute}`, minute * 60, 'poll')],
  ])('a %s timer does not keep a session open, and is not analysed again at every tick', async (_, tick) => {
    await world.arrive(0, turn('a', 0));
    for (let minute = 4; minute <= 28; minute += 4) await world.arrive(minute, [tick(minute)]);
    expect(await world.sweepAt(31)).toBe(1);
    await world.arrive(32, [tick(32)]);
    expect(await world.sweepAt(35)).toBe(0);
    await world.sweepAt(70);
    expect(await world.sessions()).toEqual([['s1', 12, 1]]);
  });

  test('events at uneven times do keep it open', async () => {
    await world.arrive(0, turn('a', 0));
    for (const minute of [1, 3, 9, 10, 17, 28]) await world.arrive(minute, [event(`e${minute}`, minute * 60, 'save')]);
    expect([await world.sweepAt(31), await world.sweepAt(59)]).toEqual([0, 1]);
  });

  test('a session that never pauses still yields rows, and its cuts fall where one pass would put them', async () => {
    const settings = { stretches: { maxDuration: '1h' } };
    const stretches = () =>
      world.select('SELECT start_time, span_count FROM stretches FINAL WHERE span_count > 0 ORDER BY start_time');
    const turns = Array.from({ length: 20 }, (_, index) => turn(`t${index}`, index * 19 * 60));
    for (const [index, spans] of turns.entries()) {
      await world.arrive(index * 19, spans);
      await world.sweepAt(index * 19 + 1, { settings });
    }
    expect((await stretches()).length).toBeGreaterThan(2);
    await world.sweepAt(500, { settings });
    const inWaves = await stretches();

    await world.reset();
    await world.arrive(0, turns);
    await world.sweepAt(31, { settings });
    expect(inWaves).toEqual(await stretches());
    expect(await world.sessions()).toEqual([['s1', 80, 20]]);
  });
});

describe('a trace in several lanes', () => {
  const [ask, tool, answer, root] = agentTurn('a', 0, S1);

  test("is one session with one run, closed once, by the owner of the root's lane", async () => {
    await world.arrive(0, [ask, tool, answer], { lane: 1 });
    await world.arrive(1, [root], { lane: 2 });
    expect([await world.sweepAt(32, { lanes: [1] }), await world.sweepAt(32, { lanes: [2] })]).toEqual([0, 1]);
    expect(await world.sessions()).toEqual([['s1', 4, 1]]);
  });

  test.each([
    ['trace', {}, `trace:${ask.traceId}`],
    ['user', { 'user.id': 'u1' }, 'user:u1'],
    ['chat', { 'gen_ai.conversation.id': 'c1' }, 'c1'],
  ])('closed under its %s id gives way when its root names a session', async (_, everywhere, fallback) => {
    const spans = agentTurn('a', 0, S1, { everywhere });
    await world.arrive(0, spans.slice(0, 3), { lane: 1 });
    await world.sweepAt(31);
    expect(await world.sessions()).toEqual([[fallback, 3, 1]]);
    await world.arrive(40, [spans[3]], { lane: 2 });
    await world.sweepAt(71);
    expect(await world.sessions()).toEqual([['s1', 4, 1]]);
    expect(await world.select('SELECT session_id FROM session_traces')).toEqual([['s1']]);
  });

  test('has a child from behind a backlog added after its session closed', async () => {
    world.origin -= 60 * 60_000;
    await world.arrive(0, [ask, answer, root], { lane: 2 });
    await world.sweepAt(31, { lanes: [2] });
    await world.arrive(0, [tool], { lane: 1 });
    await world.sweepAt(31, { lanes: [1] });
    expect(await world.sessions()).toEqual([['s1', 4, 1]]);
  });

  test('keeps a span that runs hours after its root, through later closings', async () => {
    await world.arrive(0, [ask, tool, answer, root]);
    await world.sweepAt(31);
    await world.arrive(45, [span('a/job', { parent: 'root', at: 5 * HOUR })], { lane: 1 });
    await world.sweepAt(76, { lanes: [1] });
    await world.arrive(80, turn('b', 5 * HOUR + 60));
    await world.sweepAt(200);
    expect(await world.sessions()).toEqual([['s1', 9, 2]]);
  });

  test("gives each span its own session id, else its nearest ancestor's", async () => {
    const inner = [span('a/sdk', { parent: 'root', with: { 'session.id': 's2' } }), span('a/step', { parent: 'sdk' })];
    await world.arrive(0, [ask, tool, answer, root, ...inner]);
    await world.sweepAt(31);
    expect(await world.sessions()).toEqual([
      ['s1', 4, 1],
      ['s2', 2, 0],
    ]);
  });

  test('with no ids, AI call, tool or error is stored and makes no session', async () => {
    const page = (trace, more) => [
      span(`${trace}/GET`, { kind: 2 }),
      span(`${trace}/SELECT`, { parent: 'GET', ...more }),
    ];
    await world.arrive(0, [page('fine'), page('broken', { status: { code: 2 } })]);
    await world.sweepAt(31);
    expect(await world.sessions()).toEqual([[`trace:${hexId('broken', 32)}`, 2, 0]]);
    expect(await world.select('SELECT count() FROM spans')).toEqual([[4]]);
  });
});

describe('a frozen processor that wakes', () => {
  async function overtaken(lanes, meanwhile) {
    const stale = freezingBefore(world.db, 'stretches');
    const sweeping = world.sweepAt(31, { lanes, db: stale.db });
    await stale.frozen;
    await meanwhile();
    await world.sweepAt(80);
    stale.wake();
    await sweeping;
  }

  test('cannot bring back a stretch that a late span has joined to an earlier one', async () => {
    await world.arrive(0, [turn('a', 0), turn('c', 50 * 60)]);
    await overtaken([0], () => world.arrive(40, turn('b', 25 * 60)));
    expect(await world.sessions()).toEqual([['s1', 12, 3]]);
    expect(await world.select('SELECT count() FROM stretches FINAL WHERE span_count > 0')).toEqual([[1]]);
  });

  test('cannot leave a fallback session for a trace that has since been claimed', async () => {
    const spans = agentTurn('a', 0, S1);
    await world.arrive(0, spans.slice(0, 3), { lane: 1 });
    await overtaken([1], () => world.arrive(40, [spans[3]], { lane: 2 }));
    expect(await world.sessions()).toEqual([['s1', 4, 1]]);
  });
});

describe('repeats and late spans', () => {
  test('a span counts once, repeated in a request, on another day, and after the close', async () => {
    const spans = turn('a', 0);
    await world.arrive(0, [...spans, spans[0]]);
    await world.sweepAt(31);
    await world.arrive(3 * 24 * 60, spans.slice(1), { lane: 1 });
    await world.sweepAt(4 * 24 * 60);
    expect(await world.sessions()).toEqual([['s1', 4, 1]]);
    expect(await world.select('SELECT count() FROM spans')).toEqual([[4]]);
  });

  test.each([
    ['status', { status: { code: 2, message: 'broke' } }],
    ['start, across midnight', span('a/x', { at: 15 * HOUR + 0.0006, with: S1 })],
    ['session', span('a/x', { at: 15 * HOUR - 0.0006, with: { 'session.id': 's2' } })],
  ])('of two copies that differ in their %s, the same one is kept in either order', async (_, change) => {
    const first = span('a/x', { at: 15 * HOUR - 0.0006, with: S1 });
    const kept = [];
    for (const copies of [
      [first, { ...first, ...change }],
      [{ ...first, ...change }, first],
    ]) {
      await world.reset();
      for (const [index, copy] of copies.entries()) {
        await world.arrive(index * 40, [copy]);
        await world.sweepAt(index * 40 + 31);
      }
      kept.push([await world.select('SELECT start_time, error_cause FROM spans'), await world.sessions()]);
    }
    expect(kept[0]).toEqual(kept[1]);
    expect(kept[0].map((rows) => rows.length)).toEqual([1, 1]);
  });

  test('traces with no time at all count once, however late they come', async () => {
    const timeless = (trace) => turn(trace, 0).map((one) => ({ ...one, startTimeUnixNano: '0' }));
    await world.arrive(0, [turn('a', 0), timeless('b')]);
    await world.sweepAt(31);
    await world.arrive(40, timeless('c'));
    await world.sweepAt(71);
    expect(await world.select('SELECT span_count, toYear(start_time) FROM sessions')).toEqual([[12, 2026]]);
  });

  test('a session id that is used for months has only its new stretch read and written', async () => {
    await world.arrive(0, turn('a', 0));
    await world.sweepAt(31);
    const version = () => world.select('SELECT max(version) FROM stretches GROUP BY bucket ORDER BY bucket LIMIT 1');
    const before = await version();
    await world.arrive(40, turn('b', 60 * 24 * HOUR));
    await world.sweepAt(71);
    expect([await version(), await world.sessions()]).toEqual([before, [['s1', 8, 2]]]);
  });

  test('a stretch is left alone once some of its spans have expired', async () => {
    await world.arrive(0, turn('a', 0), { settings: { retention: '6s' } });
    await world.arrive(0, turn('b', 60));
    await world.sweepAt(31);
    await expect
      .poll(() => world.select('SELECT count() FROM spans'), { timeout: 15_000, interval: 250 })
      .toEqual([[4]]);
    await world.arrive(40, [event('late', 70, 'save')]);
    await world.sweepAt(71);
    expect(await world.sessions()).toEqual([['s1', 8, 2]]);
  });

  test.each([
    ['after', [0, 1]],
    ['before', [1, 0]],
  ])('feedback from another session, closed %s the span that it rates, decides that task', async (_, order) => {
    const rating = { 'spanfold.feedback.type': 'thumbs_down', 'spanfold.feedback.span_id': hexId('a/answer', 16) };
    const batches = [turn('a', 0), [span('f/feedback', { at: 3 * 24 * HOUR, with: rating })]];
    for (const [index, which] of order.entries()) {
      await world.arrive(index * 40, batches[which], { lane: which });
      await world.sweepAt(index * 40 + 31);
    }
    expect(await world.select('SELECT session_id, outcome, signals FROM tasks')).toEqual([
      ['s1', 'struggled', ['feedback_negative']],
    ]);
    expect(await world.sessions()).toEqual([['s1', 4, 1]]);
  });
});

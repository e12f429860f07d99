import { expect, test } from 'vitest';
import { actions, analyse, ask, BOOM, chat, span, T0 } from './made-up.ts';

test('a stretch with two spans, or under a second, has no tasks but keeps its counts', () => {
  expect(analyse([ask('A', 0), ask(['A', 'B'], 30, { thrown: BOOM })])).toMatchObject({
    tasks: [],
    user_messages: 2,
    ai_calls: 2,
    error_count: 1,
  });
  expect(analyse([0, 0.3, 0.7].map((at) => span('a', at))).tasks).toEqual([]);
  expect(analyse([0, 0.3, 0.8].map((at) => span('a', at))).tasks).toHaveLength(1);
});

test('spans with no usable time move no start or end', () => {
  const spans = chat(['A', 'B', 'C']);
  const ahead = span('draw', 400 * 86_400, { parent: spans[0], thrown: BOOM });
  const zero = { ...ask('D', 0), startMs: 0, endMs: 0 };
  const bounds = { start_time: T0, end_time: T0 + 63_000 };
  expect(analyse([zero])).toMatchObject({ start_time: 0, end_time: 0 });
  expect(analyse([spans, ahead])).toMatchObject({ ...bounds, tasks: [bounds], failures: [{ first_seen: T0 }] });
});

test('a task keeps its id when a late span joins it', () => {
  const spans = actions(['a', 'b', 'c', 'd']);
  expect(analyse(spans).tasks[0].task_id).toBe(analyse(spans.slice(0, 3)).tasks[0].task_id);
});

test("operations are counted by surface, cause and user; a span with no user has the stretch's", () => {
  const { operations } = analyse([
    span('sync 1', 0, { 'user.id': 'ana' }),
    span('sync 2', 1),
    span('sync 2', 2, { thrown: BOOM }),
    span('sync 2', 3, { 'user.id': 'ben', 'spanfold.surface': 'web', 'http.response.status_code': 404 }),
  ]);
  expect(operations.map((row) => [row.operation, row.surface, row.cause, row.user_id, row.calls])).toEqual([
    ['sync <id>', '', '', 'ana', 2],
    ['sync <id>', '', 'exception', 'ana', 1],
    ['sync <id>', 'web', '', 'ben', 1],
  ]);
});

test('usage is counted by model and agent', () => {
  const { models } = analyse([
    chat(['A', 'B'], 0, { 'spanfold.agent': 'writer' }),
    ask('C', 90, { 'gen_ai.request.model': 'home-made' }),
  ]);
  expect(models).toMatchObject([
    { model: 'gpt-4o-mini', agent: 'writer', calls: 2, input_tokens: 200, cost_usd: expect.closeTo(0.000042, 9) },
    { model: 'home-made', agent: '', calls: 1, cost_usd: null },
  ]);
});

test('a chain of 100,000 failed spans is one failure', () => {
  const link = span('recurse', 0, { took: 5, thrown: BOOM });
  const chain = Array.from({ length: 100_000 }, (_, n) => ({ ...link, spanId: `s${n}`, parentSpanId: `s${n - 1}` }));
  expect(analyse(chain)).toMatchObject({ error_count: 100_000, failures: [{ failures: 1 }] });
}, 60_000);

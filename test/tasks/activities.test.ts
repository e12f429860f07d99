import { describe, expect, test } from 'vitest';
import { timerSettings } from '../../src/analysis/tasks/settings.ts';
import { findTicks } from '../../src/analysis/tasks/timers.ts';
import {
  actions,
  agent,
  analyse,
  ask,
  chat,
  cli,
  feedback,
  MINUTE,
  mcp,
  request,
  span,
  tasksOf,
  tool,
} from '../stretch/made-up.ts';

const counts = (tasks) => tasks.map((task) => [task.kind, task.span_count]);

describe('activity', () => {
  test('a burst ends after five minutes, and is a task from three actions', () => {
    const at = [0, 299, 598, 899, 905, 1300, 1310, 1330];
    expect(counts(tasksOf(at.map((seconds) => span('edit', seconds))))).toEqual([
      ['activity', 3],
      ['activity', 3],
    ]);
  });

  test('is named after its most frequent action, and lists its actions in order', () => {
    expect(tasksOf(actions(['open', 'view 17', 'view 18', 'close']))).toMatchObject([
      { name: 'view <id>', intent: 'open, view <id>, close', category: 'lookup', cost_usd: null },
    ]);
    expect(tasksOf(actions(['open', 'view', 'view', 'open']))[0].name).toBe('mixed_activity');
  });

  test('a long burst has a short summary', () => {
    const burst = Array.from({ length: 500 }, (_, n) => span(n % 2 ? 'up' : 'down', n));
    expect(tasksOf(burst)[0].intent.length).toBeLessThan(120);
  });

  test('an action may sit below a request, but not in an action, an agent, a tool or a run', () => {
    const server = request(0, 200, { kind: 2 });
    const outer = span('save', 0, { parent: server });
    const helper = agent('helper', 20);
    const served = mcp('find', 30);
    const loop = span('loop', 40);
    const inside = [outer, helper, served, loop].map((parent) => span('inner', 40, { parent }));
    const others = [
      feedback('thumbs_up', 41),
      span('route', 42, { 'spanfold.decision.taken': 'fast' }),
      tool('find', 40, { parent: loop }),
    ];
    const tasks = tasksOf(server, outer, helper, served, loop, inside, others, actions(['a', 'b'], 50));
    expect(tasks.filter((task) => task.kind === 'activity')).toMatchObject([{ intent: 'save, a, b' }]);
  });

  test('stated timer events neither count nor join bursts', () => {
    const ticks = [100, 290, 500].map((at) => span('poll', at, { 'spanfold.background': true }));
    expect(counts(tasksOf(actions(['a', 'b', 'c']), ticks, actions(['a', 'b'], 600)))).toEqual([['activity', 3]]);
  });
});

test.each([
  ['five at a steady interval', [0, 20, 41, 60, 80], 5],
  ['four', [0, 20, 40, 60], 0],
  ['faster than five seconds', [0, 4, 8, 12, 16, 20], 0],
  ['uneven', [0, 20, 46, 66, 86], 0],
  ['a run of them among others', [0, 3, 100, 120, 140, 160, 180, 187], 5],
  ['two runs with a pause between', [0, 10, 20, 30, 40, 500, 510, 520, 530, 540], 10],
])('timer ticks: %s', (_, seconds, ticks) => {
  const found = findTicks(
    seconds.map((second) => second * 1000),
    timerSettings.parse({}),
  );
  expect(found.filter(Boolean)).toHaveLength(ticks);
});

describe('actions beside a conversation', () => {
  const three = ['open', 'move', 'close'];
  test.each([
    ['before its first message', actions(three, -60), true],
    ['in the middle', actions(three, 5), false],
    ['within five minutes of its last reply', actions(three, 5 * MINUTE), false],
    ['later', actions(three, 6 * MINUTE + 10), true],
    ['on another surface', actions(three, 5, { 'spanfold.surface': 'admin' }), true],
  ])('%s', (_, beside, isTask) => {
    const tasks = counts(tasksOf(chat(['A', 'B', 'C']), beside)).sort();
    expect(tasks).toEqual([...(isTask ? [['activity', 3]] : []), ['conversation', 3]]);
  });

  test('functions inside the request that answers a message are no activity, and no use of the result', () => {
    const parent = span('handle', 0, { took: 9 });
    const steps = [0, 0.3, 0.6].map((at) => span('prepare', at, { parent }));
    expect(tasksOf(parent, steps, ask('A', 1, { parent }), span('saveMessages', 5, { parent }))).toMatchObject([
      { kind: 'conversation', outcome: 'unknown' },
    ]);
  });
});

describe('tool tasks', () => {
  const saying = (intent) => ({ 'spanfold.intent': intent });

  test('a call with no statement stays in the task around it, and a statement that returns is a new task', () => {
    const statements = [undefined, 'Find', undefined, 'Find', 'Rename', undefined, 'Find'];
    const tasks = tasksOf(statements.map((intent, n) => mcp('get', n * 9, saying(intent))));
    expect(tasks.map((task) => [task.intent, task.span_count])).toEqual([
      ['Find', 4],
      ['Rename', 2],
      ['Find', 1],
    ]);
  });

  test('a pause of ten minutes starts a task and a run, even with one statement', () => {
    const { tasks, runs } = analyse([0, 9 * MINUTE, 20 * MINUTE].map((at) => mcp('get', at, saying('Find'))));
    expect(counts(tasks)).toEqual([
      ['tool', 2],
      ['tool', 1],
    ]);
    expect(runs.map((run) => run.task_id)).toEqual(tasks.map((task) => task.task_id));
  });

  test('with no statement, the summary lists the tools; surfaces stay apart', () => {
    const tasks = tasksOf(cli('build', 0), mcp('get', 5, { 'spanfold.surface': 'mcp' }), cli('deploy', 9));
    expect(tasks.map((task) => task.intent)).toEqual(['shopctl build, shopctl deploy', 'get']);
  });

  test('an AI call that serves a call adds its cost, and is no message', () => {
    const parent = mcp('summarise', 0, { took: 5 });
    expect(tasksOf(parent, ask('Text', 1, { parent }), mcp('get', 9))).toMatchObject([
      { kind: 'tool', span_count: 2, user_messages: 0, input_tokens: 100 },
    ]);
  });
});

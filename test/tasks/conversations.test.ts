import { describe, expect, test } from 'vitest';
import { agent, analyse, ask, BOOM, chat, span, tasksOf, tool } from '../stretch/made-up.ts';

const inChat = (id, more) => ({ 'spanfold.chat.id': id, ...more });
const on = (surface) => ({ 'spanfold.surface': surface });
const shape = (tasks) => tasks.map((task) => [task.intent, task.user_messages]);

test('a message that starts a task gives its signals to the old one and the rest to the new one', () => {
  const texts = ['Draft', 'Shorter', 'delight NEW trip'];
  const last = ask(texts, 60, { 'spanfold.agent': 'planner', finish: 'refusal', reply: 'error_or_tool_issue' });
  expect(tasksOf(chat(texts.slice(0, 2), 0, { 'spanfold.agent': 'writer' }), last)).toMatchObject([
    { span_count: 3, user_messages: 2, input_tokens: 200, agents: ['writer'], error_count: 0, signals: ['delight'] },
    {
      span_count: 1,
      user_messages: 1,
      input_tokens: 100,
      agents: ['planner'],
      error_count: 1,
      signals: ['error_or_tool_issue'],
    },
  ]);
});

test('chats stay apart, and each stays whole across surfaces', () => {
  const left = [ask('A', 0, inChat('left', on('web'))), ask(['A', 'B'], 30, inChat('left', on('slack')))];
  expect(tasksOf(left, chat(['C', 'D'], 1, inChat('right', on('web'))))).toMatchObject([
    { chat_id: 'left', user_messages: 2, surfaces: ['web', 'slack'] },
    { chat_id: 'right', user_messages: 2, surfaces: ['web'] },
  ]);
});

test('with no chat id, each surface has its own tasks, and so has the unlabelled part', () => {
  const tasks = tasksOf(chat(['A', 'B'], 0, on('web')), chat(['C'], 1, on('slack')), chat(['D'], 10));
  expect(tasks.map((task) => task.surfaces)).toEqual([['web'], ['slack'], []]);
});

describe("a user's message", () => {
  test('counts once when it is retried, and again when it is said again', () => {
    const spans = [ask('Yes', 0, { thrown: BOOM }), ask('Yes', 20), ask(['Yes', 'Yes'], 60)];
    expect(tasksOf(spans)).toMatchObject([{ user_messages: 2, span_count: 3, outcome: 'unknown' }]);
  });

  test('counts in an app that sends no history', () => {
    expect(shape(tasksOf(['A', 'B', 'NEW C'].map((text, n) => ask(text, n * 30))))).toEqual([
      ['A', 2],
      ['NEW C', 1],
    ]);
  });

  test('counts when one trace or one agent span holds the whole chat', () => {
    for (const parent of [span('repl', 0, { took: 99 }), agent('helper', 0, { took: 99 })]) {
      expect(shape(tasksOf(parent, chat(['A', 'B', 'NEW C'], 1, { parent })))).toEqual([
        ['A', 2],
        ['NEW C', 1],
      ]);
    }
  });

  test('counts when it is sent while the last one is still answered', () => {
    expect(shape(tasksOf(ask('A', 0, { took: 50 }), ask(['A', 'B'], 20), ask(['A', 'B', 'C'], 22)))).toEqual([
      ['A', 3],
    ]);
  });

  test('that was not recorded is one turn for a whole loop', () => {
    const loop = (at) => {
      const parent = span('answer', at, { took: 9 });
      return [
        parent,
        ask([], at, { parent, finish: 'tool_calls' }),
        tool('find', at + 3, { parent }),
        ask([], at + 4, { parent }),
      ];
    };
    expect(tasksOf(loop(0), loop(60))).toMatchObject([{ user_messages: 2, span_count: 4, intent: '' }]);
  });
});

describe("the AI's own prompt stays in the task and starts none", () => {
  const OWN = 'frustration NEW prompt';
  const second = ['A', 'B'];
  test.each([
    ['after the reply', (parent) => [ask(second, 30, { parent }), ask(OWN, 33.5, { parent })]],
    ['before the reply', (parent) => [ask(OWN, 30, { parent, took: 1 }), ask(second, 31.5, { parent })]],
    ['added to the history', (parent) => [ask(second, 30, { parent }), ask([...second, OWN], 33.5, { parent })]],
    ['in another trace meanwhile', (parent) => [ask(second, 30, { parent }), ask(OWN, 31)]],
    ['in another trace, just earlier', (parent) => [ask(OWN, 29.9), ask(second, 30, { parent })]],
    ['for a title, in another trace', (parent) => [ask(second, 30, { parent }), ask('NEW title for this chat', 34)]],
    [
      'to a decision model',
      (parent) => [ask(second, 30, { parent }), ask(OWN, 15, { 'spanfold.decision_model': true })],
    ],
    ['as a system message', (parent) => [ask(second, 30, { parent }), ask(OWN, 50, { role: 'system' })]],
    [
      'inside a tool',
      (parent) => {
        const lookup = tool('find', 33, { parent, took: 20 });
        return [ask(second, 30, { parent }), lookup, ask(OWN, 45, { parent: lookup })];
      },
    ],
  ])('%s', (_, calls) => {
    const parent = span('handle', 30, { took: 25 });
    expect(tasksOf(ask('A', 0), parent, calls(parent))).toMatchObject([
      { user_messages: 2, span_count: 3, input_tokens: 300, signals: [] },
    ]);
  });

  test('with no chat id, beside a chat that has one', () => {
    expect(tasksOf(chat(second, 0, inChat('c')), ask(OWN, 1))).toMatchObject([
      { chat_id: 'c', user_messages: 2, span_count: 3 },
    ]);
  });

  test('before the first reply', () => {
    const parent = span('handle', 0, { took: 9 });
    const spans = [parent, ask('Classify this message: Draft', 0, { parent }), ask('Draft', 3.5, { parent })];
    expect(shape(tasksOf(spans))).toEqual([['Draft', 1]]);
  });
});

test('calls with only system messages make no task', () => {
  expect(analyse([0, 30, 60].map((at) => ask('Reconcile', at, { role: 'system' })))).toMatchObject({
    tasks: [],
    user_messages: 0,
    ai_calls: 3,
  });
});

test('a task lists the agents that answered, not a subagent, and counts only its AI calls as spans', () => {
  const router = agent('router', 0, { took: 9 });
  const delegate = tool('delegate', 3, { parent: router, took: 5 });
  const researcher = agent('researcher', 3, { parent: delegate, took: 4 });
  const spans = [router, ask('A', 0, { parent: router }), delegate, researcher, ask('NEW', 3, { parent: researcher })];
  expect(tasksOf(spans, ask(['A', 'B'], 30, { 'spanfold.agent': 'writer' }))).toMatchObject([
    { agents: ['router', 'writer'], span_count: 3, user_messages: 2 },
  ]);
});

test('a call with no price hides the cost of its task alone', () => {
  const tasks = tasksOf(chat(['A', 'B']), ask(['A', 'B', 'NEW'], 60, { 'gen_ai.request.model': 'home-made' }));
  expect(tasks.map((task) => task.cost_usd)).toEqual([expect.any(Number), null]);
});

describe('a run', () => {
  const run = (texts, at, options, toolAt = at + 3) => {
    const parent = agent('helper', at, { took: toolAt - at + 1, ...options });
    return [parent, ask(texts, at, { parent, role: options?.role }), tool('find', toolAt, { parent })];
  };
  const taskIndexes = (...spans) => {
    const { tasks, runs } = analyse(spans);
    return runs.map((row) => tasks.findIndex((task) => task.task_id === row.task_id));
  };

  test('stays with the task that it started in', () => {
    const first = run('A', 0);
    expect(taskIndexes(first, tool('late', 90, { parent: first[0] }), run(['A', 'NEW'], 30))).toEqual([0, 1]);
  });

  test("considers only its own chat's tasks", () => {
    expect(taskIndexes(run('A', 0, inChat('left'), 20), chat(['B'], 10, inChat('right')))).toEqual([0]);
    expect(taskIndexes(chat(['B'], 0, inChat('right')), run('A', 10, inChat('left', { role: 'system' })))).toEqual([
      -1,
    ]);
  });

  test('goes to the activity whose time holds it, and otherwise to none', () => {
    const burst = [0, 9, 40].map((at) => span('page.view', at));
    expect(taskIndexes(burst, run('A', 10, { role: 'system' }), run('A', 60, { role: 'system' }))).toEqual([0, -1]);
  });
});

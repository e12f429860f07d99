import { describe, expect, test } from 'vitest';
import {
  ABORT,
  actions,
  agent,
  analyse,
  ask,
  BOOM,
  chat,
  cli,
  feedback,
  MINUTE,
  mcp,
  request,
  rulesWith,
  span,
  tasksOf,
  tool,
} from '../stretch/made-up.ts';

const verdicts = (tasks) => tasks.map((task) => `${task.outcome} ${task.outcome_evidence}`.trim());
const stage = (name, at) => span('deck.stage', at, { 'spanfold.artifact.stage': name });
const burst = (...more) => [...actions(['open', 'edit', 'move']), ...more];
const talk = (...more) => [...chat(['A', 'B', 'C']), ...more];
const score = (value) => feedback('score', 70, { 'spanfold.feedback.score': value });
const loading = (at, ...statuses) => {
  const parent = span('load', at, { took: 5 });
  return [parent, ...statuses.map((status, n) => request(at + n, status, { parent }))];
};
const withTools = (...thrown) => {
  const parent = agent('helper', 0, { took: 20 });
  const tools = thrown.map(([name, error], n) => tool(name, 4 + n, { parent, thrown: error }));
  return [parent, ask('A', 0, { parent, finish: 'tool_calls' }), ...tools, ask('A', 9, { parent })];
};

test.each([
  [
    'a success stage beats a failed last step',
    burst(stage('export', 30), span('close', 40, { thrown: BOOM })),
    'success stage:export',
  ],
  ['a failure stage beats a success stage', burst(stage('discard', 30), stage('share', 40)), 'struggled stage:discard'],
  ['a stage beats feedback', burst(stage('publish', 30), feedback('thumbs_down', 40)), 'success stage:publish'],
  ['another stage is no evidence', burst(stage('draft', 30)), 'unknown'],
  ['a stage is no evidence in a conversation', talk(stage('discard', 70)), 'unknown'],
  ['feedback on an activity', burst(feedback('thumbs_up', 40)), 'success signal:feedback_positive'],
  [
    'feedback on a tool',
    [mcp('get', 0), mcp('get', 9), feedback('thumbs_down', 20)],
    'struggled signal:feedback_negative',
  ],
  ['confusion', chat(['A', 'confusion', 'C']), 'struggled signal:confusion'],
  ['asking for a human', chat(['A', 'B', 'wants_human']), 'struggled signal:wants_human'],
  ['satisfaction beats frustration', chat(['A', 'helped', 'frustration']), 'success signal:helped'],
  ['a correction', talk(feedback('correction', 70)), 'struggled signal:correction'],
  ['a score of 0.7', talk(score(0.7)), 'success signal:feedback_positive'],
  ['a score of 0.5', talk(score(0.5)), 'unknown'],
  ['a score of 0.3', talk(score(0.3)), 'struggled signal:feedback_negative'],
  ['a score of 0', talk(score(0)), 'struggled signal:feedback_negative'],
  ['a result put to use', talk(span('insertIntoDoc', 70)), 'success signal:result_used'],
  ['an event in the past tense', talk(span('reply_copied', 70)), 'success signal:result_used'],
  ['a word inside another', talk(span('copyright.view', 70), span('saved.open', 80)), 'unknown'],
  ['a result used too late', talk(span('draft.save', 7 * MINUTE)), 'unknown'],
  ['a result used on another surface', talk(span('draft.save', 70, { 'spanfold.surface': 'admin' })), 'unknown'],
  ['a use that failed', talk(span('draft.save', 70, { thrown: BOOM })), 'struggled last_step:exception'],
  [
    'frustration beats a cancellation',
    [...chat(['A', 'frustration']), ask('C', 60, { thrown: ABORT })],
    'struggled signal:frustration',
  ],
  ['an interrupted command', [cli('a', 0), cli('b', 5, 1), cli('c', 9, 130)], 'abandoned last_step:cli_interrupted'],
  [
    'the last operation is the one that ended last',
    [span('sync', -1, { took: 99, thrown: ABORT }), ...burst()],
    'abandoned last_step:cancelled',
  ],
  ["an action's last request succeeded", burst(...loading(30, 500, 200)), 'success http_status:200'],
  ["an action's last request failed", burst(...loading(30, 200, 404)), 'struggled last_step:http_4xx'],
  [
    'a last 200 beats an earlier failure',
    burst(span('sync', 20, { thrown: BOOM }), ...loading(30, 204)),
    'success http_status:204',
  ],
  ['an earlier 200 is no evidence', burst(...loading(-20, 200)), 'unknown'],
  ["the provider's 200 is no evidence", chat(['A', 'B', 'C'], 0, { 'http.response.status_code': 200 }), 'unknown'],
  ["a mid-conversation action's 200 is no evidence", talk(...loading(70, 200)), 'unknown'],
  ['an earlier failure', burst(span('sync', 1, { thrown: BOOM })), 'struggled unrecovered:exception'],
  ['a failure that was recovered', burst(span('edit', 1, { thrown: BOOM })), 'unknown'],
  ['a success before the failure', burst(span('open', 1, { thrown: BOOM })), 'struggled unrecovered:exception'],
  ['an earlier cancellation', burst(span('sync', 1, { thrown: ABORT })), 'unknown'],
  ['a failed tool and another that worked', withTools(['find', BOOM], ['ship']), 'struggled unrecovered:tool_error'],
  ['a failed tool that then worked', withTools(['find', BOOM], ['find']), 'unknown'],
  ['a pause for a human', withTools(['approve', { type: 'GraphInterrupt' }]), 'unknown'],
  [
    'a mid-conversation action that was recovered',
    talk(span('draw', 70, { thrown: BOOM }), span('draw', 80)),
    'unknown',
  ],
  ['a very short conversation', [ask('A', 0, { took: 1.9 }), request(5, 200), request(9, 200)], 'abandoned very_short'],
  ['one of two seconds', [ask('A', 0, { took: 2 }), request(5, 200), request(9, 200)], 'unknown'],
  [
    'a very short one with other evidence',
    [ask('A', 0, { took: 1 }), span('copy', 5), request(9, 200)],
    'success signal:result_used',
  ],
])('%s', (_, spans, verdict) => {
  expect(verdicts(tasksOf(spans))).toEqual([verdict]);
});

test('an agent that fails by itself after good calls is struggled', () => {
  const parent = agent('helper', 0, { took: 9, thrown: { message: 'Recursion limit of 5 reached' } });
  expect(verdicts(tasksOf(parent, ask('A', 0, { parent }), tool('find', 4, { parent })))).toEqual([
    'struggled last_step:exception',
  ]);
});

test("a task's errors are those of its calls, tools and actions that count, recovered or not", () => {
  const spans = [...withTools(['find', BOOM], ['find']), span('draw', 30, { thrown: BOOM }), ...loading(40, 404)];
  expect(tasksOf(spans)).toMatchObject([
    { span_count: 2, error_count: 2, error_causes: { tool_error: 1, exception: 1 } },
  ]);
});

test('funnel stages come from the settings', () => {
  const rules = rulesWith({ funnels: { successStages: 'Signed', failureStages: 'share' } });
  const spans = [...burst(stage('signed', 30)), ...actions(['a', 'b'], 900), stage('share', 930)];
  expect(verdicts(analyse(spans, { rules }).tasks)).toEqual(['success stage:signed', 'struggled stage:share']);
});

describe('feedback', () => {
  const signals = (tasks) => tasks.map((task) => task.signals);
  const rating = (rated) => feedback('thumbs_up', 100, { 'spanfold.feedback.span_id': rated.spanId });
  const parent = span('handle', 0, { took: 9 });
  const first = [parent, ask('A', 0, { parent }), tool('find', 4, { parent })];
  const second = ask(['A', 'NEW'], 30);

  test('follows the span that it rates: a wrapper, an AI call or a tool call', () => {
    for (const rated of first)
      expect(signals(tasksOf(first, second, rating(rated)))).toEqual([['feedback_positive'], []]);
  });

  test('on the message that starts a task, or on no span, goes to that task', () => {
    for (const given of [rating(second), feedback('thumbs_up', 100)]) {
      expect(signals(tasksOf(first, second, given))).toEqual([[], ['feedback_positive']]);
    }
  });

  test('comes from another session, and is not applied in its own', () => {
    expect(signals(analyse([first, second], { feedback: [rating(parent)] }).tasks)).toEqual([
      ['feedback_positive'],
      [],
    ]);
    expect(signals(tasksOf(chat(['A', 'B', 'C']), rating(parent)))).toEqual([[]]);
  });

  test("with a chat id goes to that chat's task", () => {
    const chats = ['left', 'right'].flatMap((id, n) => chat(['A'], n * 10, { 'spanfold.chat.id': id }));
    expect(signals(tasksOf(chats, feedback('correction', 20, { 'spanfold.chat.id': 'left' })))).toEqual([
      ['correction'],
      [],
    ]);
  });
});

import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { product } from '../support/service.ts';
import { answering, mockEndpoint } from './mock-endpoint.ts';

const CHAT = readFileSync(new URL('../fixtures/rules/conversation-one-goal.jsonl', import.meta.url), 'utf8');

test("the model sees redacted text, its answer makes the task's row, and reprocessing does not ask again", async () => {
  const { url, requests } = await mockEndpoint(
    answering({
      tasks: [{ first_turn: 0, summary: 'Invite a team to lunch', category: 'writing' }],
      signals: [{ turn: 2, signal: 'helped' }],
    }),
  );
  const spanfold = product({ SPANFOLD_LANGUAGE_MODEL_URL: url });
  onTestFinished(spanfold.close);

  const input = CHAT.replaceAll('the design team', 'ann@example.com');
  expect(await spanfold.attempt(['import', '-'], { input })).toMatchObject({ status: 0 });
  await spanfold.run('reprocess');

  expect(await spanfold.query('SELECT intent, outcome FROM tasks')).toEqual([
    { intent: 'Invite a team to lunch', outcome: 'success' },
  ]);
  expect(requests).toHaveLength(1);
  expect(requests[0].body.messages[1].content).toMatch(/inviting \[EMAIL_\w+\] to a lunch/);
});

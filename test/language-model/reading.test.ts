import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { createModelReading } from '../../src/language-model/index.ts';
import { languageModelSettings } from '../../src/language-model/settings.ts';
import { loadOfflineReader } from '../../src/text-model/index.ts';
import { useTables } from '../clusters/store.ts';
import { answering, mockEndpoint, saying } from './mock-endpoint.ts';

const DAY_MS = 86_400_000;
const world = useTables('language_model_answers');
const offline = loadOfflineReader();

const TURNS = [
  { user: 'Email [EMAIL_0123456789abcdef] about lunch', reply: 'Sent.' },
  { user: 'Lovely. And the other thing', reply: 'Done.' },
];
const task = (first_turn, summary = 'Send an email', category = 'writing') => ({ first_turn, summary, category });
const ANSWER = { tasks: [task(0), task(1, 'Do another thing', 'juggling')], signals: [{ turn: 1, signal: 'delight' }] };
const READING = {
  turns: [
    { startsTask: true, signals: [] },
    { startsTask: true, signals: ['delight'] },
  ],
  goals: [
    { summary: 'Send an email', category: 'writing' },
    { summary: 'Do another thing', category: 'other' },
  ],
};

/** A mock endpoint, and a reader of one chat for each named session. */
async function mockModel(respond, settings = {}) {
  const { url, requests } = await mockEndpoint(respond);
  const warnings = [];
  const languageModel = languageModelSettings.parse({
    url,
    ...settings,
  });
  const log = { warn: (fields) => warnings.push(fields.reasons) };
  const withReaders = createModelReading({ languageModel, retention: DAY_MS }, world.store.db, offline, log);
  const read = (sessions = ['s'], turns = TURNS) =>
    withReaders((readerOf) => sessions.map((id) => readerOf(id)(turns)));
  return { read, requests, warnings };
}

const sessions = (count) => Array.from({ length: count }, (_, index) => `s${index}`);

test('the model decides boundaries, goals and signals from the turns alone', async () => {
  const { read, requests } = await mockModel(answering(ANSWER), { name: 'small', apiKey: 'k', options: { seed: 1 } });
  expect(await read(['secret-session'])).toEqual([READING]);
  expect(requests).toMatchObject([
    { url: '/v1/chat/completions', headers: { authorization: 'Bearer k' }, body: { model: 'small', seed: 1 } },
  ]);
  expect(JSON.parse(requests[0].body.messages[1].content)).toEqual(TURNS.map((text, turn) => ({ turn, ...text })));
  expect(JSON.stringify(requests)).not.toContain('secret-session');
});

test('JSON after thoughts and in a code fence is read', async () => {
  const { read } = await mockModel(saying(`<think>{maybe}</think>\n\`\`\`json\n${JSON.stringify(ANSWER)}\n\`\`\``));
  expect(await read()).toEqual([READING]);
});

test('a replay in another process gives the stored answer, which expires with its session', async () => {
  await (await mockModel(answering(ANSWER))).read();
  const changedItsMind = await mockModel(answering({ tasks: [task(0)] }));
  expect(await changedItsMind.read()).toEqual([READING]);
  expect(changedItsMind.requests).toEqual([]);
  const stored = 'SELECT session_id, round((expires - now()) / 3600) AS hours FROM language_model_answers';
  expect(await world.store.db.rows(stored)).toEqual([{ session_id: 's', hours: 24 }]);
});

test.each([
  ['an HTTP error', (response) => response.writeHead(429).end(), 'HTTP 429'],
  ['a redirect', (response) => response.writeHead(307, { location: '/elsewhere' }).end(), 'HTTP 307'],
  ['a dropped connection', (response) => response.destroy(), expect.stringMatching(/^request failed/)],
  ['a body that is not JSON', (response) => response.end('<html>'), 'invalid answer'],
  ['prose', saying('I cannot help with that.'), 'invalid answer'],
  ['no task at the first turn', answering({ tasks: [task(1)] }), 'invalid answer'],
  ['a task beyond the chat', answering({ tasks: [task(0), task(2)] }), 'invalid answer'],
  ['two tasks at one turn', answering({ tasks: [task(0), task(0)] }), 'invalid answer'],
  ['an empty summary', answering({ tasks: [task(0, ' ')] }), 'invalid answer'],
  ['an unknown signal', answering({ tasks: [task(0)], signals: [{ turn: 0, signal: 'glee' }] }), 'invalid answer'],
])('after %s the chat is read offline, and asked about again next time', async (_, respond, reason) => {
  const { read, requests, warnings } = await mockModel(respond);
  expect(await read()).toEqual([offline(TURNS)]);
  expect(warnings.map(Object.keys)).toEqual([[reason]]);
  await read();
  expect(requests).toHaveLength(2);
});

test('a body that never ends times out', async () => {
  const { read, warnings } = await mockModel((response) => response.write('{'), { timeout: '100ms' });
  expect(await read()).toEqual([offline(TURNS)]);
  expect(warnings).toEqual([{ 'timed out': 1 }]);
});

test('a batch stops waiting at max_wait, however many chats are left', async () => {
  const { read, requests } = await mockModel(() => {}, { timeout: '1h', maxWait: '200ms', concurrency: 2 });
  expect(await read(sessions(50))).toEqual(sessions(50).map(() => offline(TURNS)));
  expect(requests.length).toBeLessThan(10);
});

test('batches share one limit on the requests under way', async () => {
  let underWay = 0;
  let most = 0;
  const slowly = async (response) => {
    most = Math.max(most, ++underWay);
    await sleep(20);
    underWay--;
    answering(ANSWER)(response);
  };
  const { read } = await mockModel(slowly, { concurrency: 3 });
  const readings = await Promise.all([read(sessions(10)), read(['a', 'b', 'c', 'd'])]);
  expect(readings.flat()).toEqual(Array(14).fill(READING));
  expect(most).toBeLessThanOrEqual(3);
});

test('an endpoint that keeps failing is left alone', async () => {
  const { read, warnings } = await mockModel((response) => response.writeHead(500).end(), { concurrency: 1 });
  await read(sessions(20));
  expect(warnings).toEqual([{ 'HTTP 500': 8, 'paused after repeated failures': 12 }]);
});

test('a chat without text, or with too many turns, is not sent', async () => {
  const { read, requests } = await mockModel(answering(ANSWER), { maxTurns: 1 });
  expect(await read()).toEqual([offline(TURNS)]);
  await read(['s'], [{ user: '', reply: 'Hello' }]);
  expect(requests).toEqual([]);
});

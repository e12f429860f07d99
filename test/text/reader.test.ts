import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadCategoriser, loadOfflineReader } from '../../src/text-model/index.ts';

const read = loadOfflineReader();
const chat = (...messages) => read(messages.map((user) => ({ user, reply: 'Here you go.' })));
const starts = (...messages) => chat(...messages).turns.flatMap((turn, index) => (turn.startsTask ? index : []));
const OPENING = 'Draft an email inviting the design team to a lunch on Friday.';
const signalsOf = (message) => chat(OPENING, message).turns[1].signals;

describe('boundaries', () => {
  test('follow-ups that share no word with the request stay in its task', () => {
    expect(starts(OPENING, 'too stiff', 'mention that there is parking', 'ok send it')).toEqual([0]);
  });

  test.each([
    'New topic, completely unrelated: plan a three-day trip to Lisbon.',
    'Perfect, thanks! Different question: why does my Python script run out of memory?',
    'How do I get rid of aphids on my roses?',
  ])('a new goal starts a task: %s', (message) => {
    expect(starts(OPENING, 'Make it shorter.', message, 'tell me more')).toEqual([0, 2]);
  });

  test('a greeting belongs to the request after it, which gives the goal', () => {
    const { turns, goals } = chat('hi there', 'I have a question.', 'Where is my order A-17?');
    expect(turns.map((turn) => turn.startsTask)).toEqual([true, false, false]);
    expect(goals).toEqual([{ summary: 'Where is my order A-17?', category: 'support' }]);
  });

  test('messages that were not recorded are one task with no goal', () => {
    const { turns, goals } = chat('', '', '');
    expect(turns.map((turn) => turn.startsTask)).toEqual([true, false, false]);
    expect(goals).toEqual([{ summary: '', category: '' }]);
  });
});

describe('signals', () => {
  test.each([
    ['This email is perfect, I love it! Thank you so much!', 'delight'],
    ['That helped a lot, the lunch email solved my problem.', 'helped'],
    ['thanks, but it still fails', 'frustration'],
    ['This is useless! You got it wrong again.', 'frustration'],
    ['huh?', 'confusion'],
    ["I don't understand what you mean by that", 'confusion'],
    ['Can I speak to a real person please', 'wants_human'],
    ['gracias, ya funciona', 'helped'],
  ])('%s is %s', (message, signal) => {
    expect(signalsOf(message)).toEqual([signal]);
  });

  test.each([
    'Write an angry letter to the caterer',
    'Add a line that says "thank you so much, this is perfect"',
    'translate "this is useless" into French',
    'what is the best way to seat twelve people',
    'ok',
  ])('%s has none', (message) => {
    expect(signalsOf(message)).toEqual([]);
  });

  test('the problem that a chat opens with is no frustration', () => {
    expect(chat("my printer doesn't work").turns[0].signals).toEqual([]);
  });

  test('a verdict after a long paste is read', () => {
    const paste = 'at Object.handler (server.js line 40) '.repeat(12);
    expect(signalsOf(`${paste} still broken, this is useless`)).toEqual(['frustration']);
  });

  test.each([
    ['Sorry, something went wrong: the editing tool failed with an error.', ['error_or_tool_issue']],
    ["I couldn't reach the calendar service right now.", ['error_or_tool_issue']],
    ['That error means the variable is undefined.', []],
    ['Sorry to hear that your parcel is late.', []],
  ])('the reply "%s" gives %j', (reply, signals) => {
    expect(read([{ user: OPENING, reply }]).turns[0].signals).toEqual(signals);
  });
});

describe('goals', () => {
  test.each([
    ['Hello! Can you write a poem about\n  rain?', 'write a poem about rain?'],
    ['Perfect, thanks, I love it! New topic, completely unrelated: plan a trip.', 'plan a trip.'],
    ['Good restaurants near me', 'Good restaurants near me'],
    ['thanks!', 'thanks!'],
  ])('the summary of %j is %j', (message, summary) => {
    expect(chat(message).goals[0].summary).toBe(summary);
  });

  test('a long request is cut at a word', () => {
    expect(chat('summarise everything '.repeat(30)).goals[0].summary).toMatch(/^.{100,159}(summarise|everything)…$/);
  });

  test.each([
    [OPENING, 'writing'],
    ['why does my react component render twice', 'coding'],
    ['revenueReport, chartExport', 'analysis'],
    ['', ''],
  ])('the category of %j is %j', (text, category) => {
    expect(loadCategoriser()(text)).toBe(category);
  });
});

test('a language that the vocabulary lacks gets no boundary, signal or category', () => {
  const { turns, goals } = chat('मुझे कल की बैठक के लिए ईमेल लिखना है', 'दिल्ली में मौसम कैसा रहेगा', 'यह बिल्कुल बेकार है');
  expect(turns.slice(1)).toEqual([
    { startsTask: false, signals: [] },
    { startsTask: false, signals: [] },
  ]);
  expect(goals[0].category).toBe('other');
});

test('any text gives a reading for each turn and a goal for each task, the same each time', () => {
  const text = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 400 }),
    fc.lorem({ maxCount: 60 }),
    fc.constantFrom(OPENING, '', 'hi'),
  );
  const property = fc.property(fc.array(fc.record({ user: text, reply: text })), (turns) => {
    const reading = read(turns);
    expect(reading.turns).toHaveLength(turns.length);
    expect(reading.turns[0]?.startsTask).not.toBe(false);
    expect(reading.goals).toHaveLength(reading.turns.filter((turn) => turn.startsTask).length);
    expect(read(turns)).toEqual(reading);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

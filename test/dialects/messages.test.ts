import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { scanArray } from '../../src/dialects/messages/json-scan.ts';
import { hashValue } from '../../src/dialects/reading/hash.ts';
import { Attributes } from '../../src/spans/attributes.ts';
import { asks, CAPTURES, CHAT, capture, changed, factsOf, returns, says, usage } from '../runs/support.ts';

const sent = (messages) => factsOf({ ...CHAT, ...usage(100, 10), 'gen_ai.input.messages': messages });

describe('a request that re-sends a question with a failed tool result', () => {
  const question = { role: 'user', content: 'Why?' };
  const call = { role: 'assistant', content: 'Looking.' };
  test.each([
    ['GenAI', [says('user', 'Why?'), asks(['c1', 't', {}]), returns('c1', { error: 'Gone' })]],
    [
      'OpenAI',
      { model: 'm', messages: [question, call, { role: 'tool', tool_call_id: 'c1', content: '{"error":"Gone"}' }] },
    ],
    [
      'OpenAI Responses',
      {
        input: [
          question,
          { type: 'function_call', name: 't' },
          { type: 'function_call_output', call_id: 'c1', output: '{"error":"Gone"}' },
        ],
      },
    ],
    [
      'Anthropic',
      [
        question,
        call,
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'c1', is_error: true, content: 'Gone' }] },
      ],
    ],
    [
      'Gemini',
      {
        config: { contents: [] },
        contents: [
          { parts: [{ text: 'Why?' }], role: 'user' },
          { parts: [{ functionCall: { name: 't' } }], role: 'model' },
          { parts: [{ functionResponse: { name: 't', response: { error: 'Gone' } } }], role: 'user' },
        ],
      },
    ],
    [
      'Bedrock',
      [
        question,
        call,
        { role: 'user', content: [{ toolResult: { toolUseId: 'c1', status: 'error', content: [{ text: 'Gone' }] } }] },
      ],
    ],
    [
      'AI SDK',
      [
        question,
        call,
        {
          role: 'tool',
          content: [{ type: 'tool-result', toolCallId: 'c1', output: { type: 'error-text', value: 'Gone' } }],
        },
      ],
    ],
    [
      'LangChain',
      {
        messages: [
          [
            { id: ['HumanMessage'], kwargs: { content: 'Why?' } },
            { id: ['AIMessage'], kwargs: { content: '' } },
            { id: ['ToolMessage'], kwargs: { content: 'Gone', tool_call_id: 'c1', status: 'error' } },
          ],
        ],
      },
    ],
  ])('is read in the format of %s', (_, messages) => {
    expect(sent(messages)).toMatchObject({
      message: { text: 'Why?', turn: 1, resent: true },
      results: [{ failure: 'Gone' }],
    });
  });
});

describe("the user's message", () => {
  test('is the last one, with its position, and is new when nothing answered it', () => {
    const history = [says('system', 'Be kind.'), says('user', 'Yes'), says('assistant', 'Sure?'), says('user', 'Yes')];
    expect(sent(history).message).toEqual({ text: 'Yes', turn: 2 });
    expect(sent([...history, says('assistant', '{')]).message).toEqual({ text: 'Yes', turn: 2 });
  });

  test('is not a role inside a result, a quoted message or what a framework adds', () => {
    const quoted = JSON.stringify([says('user', 'Quoted')]);
    const history = [
      says('user', 'Mine'),
      asks(['c1', 't', {}]),
      returns('c1', says('user', quoted)),
      says('user', 'For context: x'),
    ];
    expect(sent(history).message).toEqual({ text: 'Mine', turn: 1, resent: true });
  });

  test('is told apart from only system messages and from none recorded', () => {
    expect(sent([says('system', 'Summarise.')])).toMatchObject({ systemOnly: true });
    expect(sent(undefined)).not.toHaveProperty('systemOnly');
    expect(factsOf({ user_prompt: '<REDACTED>' }, 'claude_code.interaction').message).toEqual({ text: '', turn: 1 });
  });

  test('keeps its start and end, and no half of an emoji', () => {
    const { text } = sent([says('user', `Start${'😀'.repeat(5000)}End`)]).message;
    expect(text).toMatch(/^Start.*End$/);
    expect(text.length).toBeLessThanOrEqual(600);
    expect(text.isWellFormed()).toBe(true);
  });

  test('is found by number among flattened messages, with no usage left on the span', () => {
    const keys = Array.from({ length: 64 }, (_, n) => [
      [`llm.input_messages.${n}.message.role`, n % 2 ? 'user' : 'assistant'],
      [`llm.input_messages.${n}.message.content`, `Message ${n}`],
    ]);
    expect(factsOf({ 'openinference.span.kind': 'LLM', ...Object.fromEntries(keys.flat().sort()) })).toEqual({
      role: 'model',
      message: { text: 'Message 63', turn: 32 },
    });
  });
});

describe('JSON that a length limit cut off', () => {
  const whole = JSON.stringify([
    says('user', 'First'),
    says('assistant', 'A "long" reply'),
    says('user', 'Then é\n"this" one'),
  ]);

  test('keeps the call and its tokens wherever the cut is', () => {
    for (let length = 1; length < whole.length; length++) {
      expect(sent(whole.slice(0, length))).toMatchObject({ role: 'model', tokens: [100, 10] });
    }
  });

  test('gives what is left of the last message, and never an earlier one in its place', () => {
    expect(sent(whole.slice(0, whole.indexOf('this') - 1)).message).toEqual({ text: 'Then é', turn: 2 });
    const { message, systemOnly } = sent(whole.slice(0, whole.indexOf('reply')));
    expect([message, systemOnly]).toEqual([undefined, undefined]);
  });
});

test('the scanner finds the same items and roles as JSON.parse', () => {
  const text = fc.string({ unit: fc.constantFrom('"', '\\', '{', ']', 'é', 'role', ':', 'x'.repeat(70)) });
  const item = fc.record({
    before: fc.jsonValue(),
    text,
    role: fc.constantFrom('user', 'tool'),
    inner: fc.record({ role: text }),
  });
  fc.assert(
    fc.property(fc.array(item), fc.constantFrom(0, 1), (items, indent) => {
      const bytes = Buffer.from(JSON.stringify(items, null, indent));
      const { starts, ends, roles, cut } = scanArray(bytes, 0);
      expect(starts.map((start, n) => JSON.parse(bytes.toString('utf8', start, ends[n])))).toEqual(
        JSON.parse(bytes.toString()),
      );
      expect(roles.map((at) => bytes.toString('utf8', at, at + 4))).toEqual(items.map(({ role }) => role));
      expect(cut).toBe(false);
    }),
    { seed: 5, numRuns: 500 },
  );
});

test('different inputs hash differently, at any depth', () => {
  const inputs = Array.from({ length: 20_000 }, (_, n) => ({ page: n % 200, ids: [Math.floor(n / 200), n % 7] }));
  expect(new Set(inputs.map(hashValue)).size).toBe(inputs.length);
  const nested = (leaf) => JSON.parse(`${'['.repeat(50_000)}${leaf}${']'.repeat(50_000)}`);
  expect(hashValue(nested(1))).not.toBe(hashValue(nested(2)));
});

test('no value of any attribute of a real span makes reading it throw or its facts large', () => {
  const spans = CAPTURES.flatMap(capture).filter(({ raw }) => raw.attributes.layout.keys.length > 0);
  const keys = [
    'role',
    'parts',
    'content',
    'type',
    'text',
    'id',
    'name',
    'message',
    'messages',
    'kwargs',
    'tool_calls',
    'output',
  ];
  const { shape } = fc.letrec((tie) => ({
    shape: fc.oneof(
      { depthSize: 'small' },
      fc.constantFrom(null, 1, true, '', 'user', 'tool', 'assistant', 'tool_call', 'tool-result', 'text'),
      fc.array(tie('shape'), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom(...keys), tie('shape'), { maxKeys: 4 }),
    ),
  }));
  const damage = fc.oneof(
    shape.map((value) => () => JSON.stringify(value)),
    fc.nat(400).map((length) => (text) => text.slice(0, length)),
    fc.constantFrom('['.repeat(20_000), 'x'.repeat(20_000), '').map((text) => () => text),
  );
  fc.assert(
    fc.property(fc.constantFrom(...spans), fc.infiniteStream(fc.option(damage, { freq: 2 })), (span, damages) => {
      const hurt = (attributes) => {
        const values = Object.entries(attributes.toRecord());
        return Attributes.from(
          Object.fromEntries(values.map(([key, text]) => [key, damages.next().value?.(text) ?? text])),
        );
      };
      const events = span.raw.events.map((event) => ({ ...event, attributes: hurt(event.attributes) }));
      const { session, user, chat, ...facts } = changed(span, { attributes: hurt(span.raw.attributes), events }).facts;
      expect(JSON.stringify(facts).length).toBeLessThan(3000);
    }),
    { seed: 6, numRuns: 4000 },
  );
});

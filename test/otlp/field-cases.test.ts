import { describe, expect, test } from 'vitest';
import { durationNanos } from '../../src/spans/raw-span.ts';
import { attributes, request, span } from '../support/requests.ts';
import { receiverWith } from './accepting.ts';
import { encode } from './reference.ts';

const receive = receiverWith();
const good = span('t/good');
const value = (sent) => receive(request(span('t/a', { with: { x: sent } }))).spans[0].attributes.get('x');
const nested = (levels) =>
  Array.from({ length: levels }).reduce((inner) => ({ arrayValue: { values: [inner] } }), { intValue: 1 });

describe('wire format', () => {
  test('ids as upper-case hex, as base64, and as hex text in protobuf are one id', () => {
    const base64 = Buffer.from(good.traceId, 'hex').toString('base64');
    const bodies = [
      request({ ...good, traceId: good.traceId.toUpperCase() }),
      request({ ...good, traceId: base64 }),
      encode(request({ ...good, traceId: Buffer.from(good.traceId) })),
    ];
    expect(bodies.map((body) => receive(body).spans[0].traceId)).toEqual(Array(3).fill(good.traceId));
  });

  test('64-bit numbers may be strings, bare numbers or low and high halves, and keep every digit', () => {
    expect([{ intValue: '25' }, { intValue: 25 }, { intValue: { low: 25, high: 0 } }].map(value)).toEqual([
      '25',
      '25',
      '25',
    ]);
    expect(value({ intValue: { low: -1, high: 0 } })).toBe('4294967295');
    const bare = JSON.stringify(request(span('t/a', { startTimeUnixNano: 'TIME', with: { x: { intValue: 'ID' } } })))
      .replace('"TIME"', '1796902200123456789')
      .replace('"ID"', '9007199254740993');
    const [read] = receive(bare).spans;
    expect([read.start, read.attributes.get('x')]).toEqual([{ ms: 1796902200123, nanos: 456789 }, '9007199254740993']);
  });

  test('snake_case keys and enum names are read', () => {
    const sent = {
      trace_id: good.traceId,
      span_id: good.spanId,
      kind: 'SPAN_KIND_SERVER',
      status: { code: 'STATUS_CODE_ERROR' },
    };
    expect(receive({ resource_spans: [{ scope_spans: [{ spans: [sent] }] }] }).spans).toMatchObject([
      { kind: 2, statusCode: 2 },
    ]);
  });

  test.each([
    ['no span id', { spanId: undefined }, /span id/],
    ['a trace id of zeros', { traceId: '0'.repeat(32) }, /trace id/],
    ['a trace id that is no id', { traceId: 'abc' }, /trace id/],
    ['attributes that are no list', { attributes: { a: 1 } }, /attributes must be an array/],
    ['a time that is no number', { startTimeUnixNano: 'noon' }, /startTimeUnixNano/],
    ['values nested too deeply', { attributes: attributes({ x: nested(60) }) }, /limit of 100 levels/],
  ])('a span with %s is rejected alone', (_, fault, cause) => {
    const { spans, rejected, cause: given } = receive(request({ ...span('t/bad'), ...fault }, good));
    expect([spans.map((read) => read.name), rejected, given]).toEqual([['good'], 1, expect.stringMatching(cause)]);
  });

  test('an empty id cannot undo a good one', () => {
    expect(receive(request({ ...good, span_id: '' })).spans[0].spanId).toBe(good.spanId);
  });

  test('a parent id of zeros or of the wrong length makes a root', () => {
    const { spans } = receive(request({ ...good, parentSpanId: '0'.repeat(16) }, { ...good, parentSpanId: 'abcd' }));
    expect(spans.map((read) => read.parentSpanId)).toEqual(['', '']);
  });

  test('a double that is null or NaN costs nothing', () => {
    expect([{ doubleValue: null }, { doubleValue: 'NaN' }].map(value)).toEqual(['', 'NaN']);
  });

  test('a field of a later protocol version, which redaction could not read, is left out', () => {
    expect(receive(encode(request({ ...good, fromALaterVersion: 'ann@example.com' }))).record.includes('example')).toBe(
      false,
    );
  });

  test('the cause of invalid JSON quotes none of it', () => {
    for (const text of [
      '{"a": ann@example.com}',
      'ann@example.com',
      `{"key": "${'x'.repeat(50)}", "b": ann@example.com, "c": "${'y'.repeat(50)}"}`,
    ]) {
      expect(() => receive(text)).toThrow(/^invalid JSON(?!.*(ann|example))/s);
    }
  });
});

describe('text and size', () => {
  test('half an emoji and invalid UTF-8 become U+FFFD', () => {
    expect(value('cut \ud83d')).toBe('cut \ufffd');
    const bytes = encode(request(span('t/a', { with: { x: 'a##b' }, status: { message: 'c##' } })));
    for (let at = bytes.indexOf('##'); at !== -1; at = bytes.indexOf('##')) bytes.set([0xff, 0xfe], at);
    const [read] = receive(bytes).spans;
    expect([read.attributes.get('x'), read.statusMessage]).toEqual(['a\ufffd\ufffdb', 'c\ufffd\ufffd']);
  });

  test('an inline image goes, and the prompt around it stays valid JSON', () => {
    const image = `data:image/png;base64,${Buffer.alloc(4_500_000, 'picture').toString('base64')}`;
    const stored = value(JSON.stringify([{ text: 'What is this?' }, { image }, { text: 'Be brief.' }]));
    expect(JSON.parse(stored)).toEqual([
      { text: 'What is this?' },
      { image: 'data:image/png;base64,[spanfold: 6000000 characters cut]' },
      { text: 'Be brief.' },
    ]);
  });

  test('a huge tool output keeps its start and end, in JSON or not, with no broken emoji', () => {
    const output = `start ${'😀 row '.repeat(700_000)}end`;
    for (const stored of [value(output), JSON.parse(value(JSON.stringify({ output }))).output]) {
      expect(stored).toMatch(/^start .*\[spanfold: \d+ characters cut\].*end$/s);
      expect([stored.isWellFormed(), Buffer.byteLength(stored) <= 1 << 20]).toEqual([true, true]);
    }
  });

  test('a span of many large values is cut to the span limit, and so is a huge event name', () => {
    const values = Object.fromEntries(Array.from({ length: 12 }, (_, key) => [key, 'word '.repeat(200_000)]));
    const { record, spans } = receive(
      request(span('t/a', { with: values, events: [{ name: 'name '.repeat(600_000) }] }), good),
    );
    expect([spans.length, spans[0].attributes.layout.keys.length]).toEqual([2, 12]);
    expect(record.length).toBeLessThan(4 << 20);
    expect(spans[0].events[0].name.length).toBeLessThanOrEqual(4096);
  });

  test('too many attributes are refused by the name of the limit', () => {
    const { cause } = receiverWith({ limits: { attributes: 2 } })(request(span('t/a', { with: { a: 1, b: 2, c: 3 } })));
    expect(cause).toContain('limits.attributes');
  });
});

test('an end before the start, a zero time and a time past 2100 have no duration', () => {
  const faults = [
    { endTimeUnixNano: '1' },
    { endTimeUnixNano: '0' },
    { startTimeUnixNano: '0' },
    { endTimeUnixNano: '18446744073709551615' },
  ];
  expect(receive(request(faults.map((fault) => ({ ...good, ...fault })))).spans.map(durationNanos)).toEqual([
    0, 0, 0, 0,
  ]);
});

test('the partition follows the session id, else the chat id, else the trace id', () => {
  const route = (id, values, resource = {}) =>
    receive({
      resourceSpans: [
        { resource: { attributes: attributes(resource) }, scopeSpans: [{ spans: [span(id, { with: values })] }] },
      ],
    }).routes[0];
  const session = route('a/1', { 'session.id': '42' });
  const chat = route('a/1', { 'gen_ai.conversation.id': 'c' });
  expect(route('b/1', { 'gen_ai.conversation.id': 'c', 'session.id': 42 })).toBe(session);
  expect(route('c/1', { 'gen_ai.conversation.id': 'c' }, { 'session.id': '42' })).toBe(session);
  expect(route('d/1', { 'gen_ai.conversation.id': 'c', 'session.id': ' ' })).toBe(chat);
  expect(route('e/1', {})).toBe(route('e/2', {}));
  expect(new Set([session, chat, route('e/1', {}), route('f/1', {})]).size).toBe(4);
});

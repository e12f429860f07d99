import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createRedactor, TEXT_RULE } from '../../src/redaction/index.ts';
import { redactionSettings } from '../../src/redaction/settings.ts';
import { HARMLESS, PERSONAL } from './examples.ts';
import { redactWith, withoutHashes, withoutMarks } from './support.ts';

const redact = redactWith();
const RUNS = { seed: 4, numRuns: 3000 };

describe('placeholders', () => {
  test('are equal for equal values on any receiver with the same key, and differ otherwise', () => {
    expect(redactWith()('ann@example.com', 'user.id')).toBe(redact('ann@example.com'));
    expect(redactWith({}, 'another key')('ann@example.com')).not.toBe(redact('ann@example.com'));
    const users = Array.from({ length: 50_000 }, (_, index) => redact(`user${index}@example.com`));
    expect(new Set(users).size).toBe(users.length);
  });

  test('differ when a retry only writes the value another way, so that it still counts as a repair', () => {
    expect(redact('{"to":"415 555 0132"}')).not.toBe(redact('{"to":"415-555-0132"}'));
  });
});

describe('attribute keys', () => {
  test.each([
    ['db.password', 'two words', '[PASSWORD]'],
    ['http.request.header.authorization', 'Basic YTpi', 'Basic [TOKEN]'],
    ['http.request.header.cookie', 'theme=dark; sid=a', '[TOKEN]'],
    ['ai.request.headers.x-api-key', 'a81b2c93d4', '[API_KEY]'],
    ['app.clientSecret', 'a81b2c93d4', '[TOKEN]'],
    ['customer.phone_number', '612345678', '[PHONE]'],
    ['mcp.request.argument.ssn', '"219099999"', '"[SSN]"'],
    ['user.id', '+14155550132', '[PHONE]'],
  ])('%s gives its value away', (key, value, stored) => {
    expect(withoutHashes(redact(value, key))).toBe(stored);
  });

  test.each([
    ['user.id', '4155550132'],
    ['session.id', '4111111111111111'],
    ['service.version', '1.2.3.4'],
    ['gen_ai.usage.input_tokens', '4155550132'],
    ['gen_ai.server.time_to_first_token', '0.4155'],
    ['gen_ai.token.type', 'input'],
    ['gen_ai.tool.call.result', '48213377'],
    ['crew_key', 'ff59b91eb9dc48ad22f11e'],
  ])('%s keeps %s', (key, value) => {
    expect(redact(value, key)).toBe(value);
  });

  test('ask for numbers only where a number could be personal', () => {
    const redactor = createRedactor(redactionSettings.parse({}), 'key');
    const keys = ['user.phone', 'db.password', 'cardNumber', 'gen_ai.usage.input_tokens', 'user.id'];
    expect(keys.map((key) => redactor.ruleFor(key).coversNumbers)).toEqual([true, true, true, false, false]);
  });
});

describe('JSON', () => {
  test('a bare number becomes a string, at any depth', () => {
    const data = { card: 4111111111111111, phone: 4155550132, password: 123456, cards: [5555555555554444], total: 12 };
    const stored = { card: '[CARD]', phone: '[PHONE]', password: '[PASSWORD]', cards: ['[CARD]'], total: 12 };
    const nest = (value: unknown) =>
      JSON.stringify({ a: 'say "hi\\', b: JSON.stringify([JSON.stringify(value, null, 2)]), value });
    expect(withoutHashes(redact(nest(data)))).toBe(nest(stored));
  });

  test('a password with quotes and backslashes goes whole', () => {
    const nest = (password: string) => JSON.stringify({ body: JSON.stringify({ password, next: 'x' }) });
    for (const password of ['a"b, c', 'ends in\\', ',starts', "it's"]) {
      expect(withoutHashes(redact(nest(password)))).toBe(nest('[PASSWORD]'));
    }
  });

  const examples = [...Object.values(PERSONAL).flat().map(withoutMarks), ...HARMLESS];
  const fragments = [
    ...[
      'password',
      'token',
      'Bearer ',
      'cookie',
      'api_key',
      ' is ',
      'a@b.cc',
      '://u:',
      '4111111111111111',
      '+14155550132',
      'x1y2z3a4',
    ],
    ...'"\'`\\\n:=@ ,{}[]<>é\u0001/',
  ];
  const text = fc
    .array(fc.oneof({ arbitrary: fc.constantFrom(...fragments), weight: 9 }, fc.constantFrom(...examples)))
    .map((parts) => parts.join(''));
  const leaf = fc.oneof(
    { arbitrary: text, weight: 5 },
    fc.constantFrom(4111111111111111, -4111111111111111, 4155550132, 1.5, null, true),
  );
  const key = fc.oneof(fc.constantFrom('password', 'phone', 'token', 'authorization', 'password:'), text);
  const record = fc.oneof(fc.dictionary(key, fc.oneof(leaf, fc.array(leaf))), fc.array(leaf));

  test('stays valid, and so does JSON inside its strings', () => {
    fc.assert(
      fc.property(record, fc.constantFrom(0, 1), (value, indent) => {
        const inner = JSON.stringify(value, null, indent);
        const stored = JSON.parse(redact(JSON.stringify({ inner, value })));
        expect(typeof JSON.parse(stored.inner)).toBe('object');
      }),
      { ...RUNS, numRuns: 20_000 },
    );
  });

  test('a second redaction changes nothing', () => {
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...examples)), fc.constantFrom('\n', ' and ', '. '), (parts, joint) => {
        const once = redact(JSON.stringify(parts.join(joint)));
        expect(redact(once)).toBe(once);
      }),
      RUNS,
    );
  });

  test('a field is redacted the same whatever bytes lie around it, valid or not', () => {
    const redactor = createRedactor(redactionSettings.parse({}), 'key');
    const bytes = fc.oneof(text, fc.uint8Array()).map((value) => Buffer.from(value));
    fc.assert(
      fc.property(bytes, bytes, bytes, bytes, (before, head, tail, after) => {
        const field = Buffer.concat([head, tail]);
        const inPlace = redactor.redact(
          Buffer.concat([before, field, after]),
          before.length,
          before.length + field.length,
          TEXT_RULE,
        );
        expect(inPlace?.toString('latin1')).toBe(
          redactor.redact(field, 0, field.length, TEXT_RULE)?.toString('latin1'),
        );
      }),
      RUNS,
    );
  });
});

describe('patterns in the settings', () => {
  const withPatterns = redactWith({
    patterns: { employee: String.raw`\bEMP-\d{6}\b`, code: String.raw`\d{8}`, note: 'née .*' },
  });

  test('get their own placeholders and leave JSON and other placeholders whole', () => {
    const stored = withPatterns(
      JSON.stringify({ a: 'é\nEMP-004211 ann@example.com', b: 123456789, c: 'née Roux', d: 1 }),
    );
    expect(JSON.parse(withoutHashes(stored))).toEqual({ a: 'é\n[EMPLOYEE] [EMAIL]', b: '[CODE]', c: '[NOTE]', d: 1 });
    expect(withPatterns(stored)).toBe(stored);
  });

  test('finish on text that takes a backtracking engine forever', () => {
    const text = `${'a'.repeat(50_000)}!`;
    expect(redactWith({ patterns: { slow: '(a+)+$' } })(text)).toBe(text);
    expect(withoutHashes(redactWith({ patterns: { slow: 'a*b|a' } })(text))).toBe('[SLOW]'.repeat(100));
  });

  test.each([
    [{ twice: String.raw`(\d)\1` }, /RE2 syntax/],
    [{ any: 'x*' }, /empty text/],
    [{ 'two words': 'x' }, /letters, digits/],
  ])('%j is refused', (patterns, message) => {
    expect(() => redactionSettings.parse({ patterns })).toThrow(message);
  });
});

test('nothing changes when redaction is off', () => {
  expect(redactWith({ enabled: false })('ann@example.com', 'db.password')).toBe('ann@example.com');
});

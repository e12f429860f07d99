import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { KINDS } from '../../src/redaction/kinds.ts';
import { HARMLESS, PERSONAL } from './examples.ts';
import { redactWith, withoutHashes, withoutMarks } from './support.ts';

const redact = redactWith();

const asAscii = (json: string) =>
  json.replace(/[\u0100-\uffff]/g, (c) =>
    /\p{L}/u.test(c) ? `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}` : c,
  );
const inJson = (text: string) => JSON.stringify([{ content: text }]);
const fromJson = (json: string) => JSON.parse(json)[0].content;

/** The text on its own and in JSON to three depths, each at both alignments of the scan's pairs. */
function everyWay(text: string): string[] {
  return ['', ' '].flatMap((pad) => [
    redact(pad + text).slice(pad.length),
    fromJson(redact(pad + inJson(text))),
    fromJson(fromJson(redact(pad + inJson(inJson(text))))),
    fromJson(fromJson(fromJson(redact(pad + inJson(inJson(inJson(text))))))),
  ]);
}

describe.each(KINDS)('%s', (kind) => {
  test.each(PERSONAL[kind])('goes from %j, with the same placeholder at any depth of JSON', (example) => {
    const results = everyWay(withoutMarks(example));
    expect(withoutHashes(results[0])).toBe(example.replace(/«[^»]*»/g, `[${kind.toUpperCase()}]`));
    expect(new Set(results)).toEqual(new Set([results[0]]));
    expect(redact(results[0])).toBe(results[0]);
  });

  test('can be switched off', () => {
    const text = withoutMarks(PERSONAL[kind][0]);
    expect(redactWith({ kindsOff: [kind] })(text)).toBe(text);
  });
});

test.each(HARMLESS)('keeps %j', (text) => {
  expect(new Set(everyWay(text))).toEqual(new Set([text]));
});

test('finds values next to the \\u escapes that Python writes', () => {
  const text = '送到wang@example.cn或拨打+86 138 0013 8000或4111111111111111';
  expect(fromJson(redact(asAscii(inJson(text))))).toBe(redact(text));
  expect(redact('"jos\\u00e9@example.es"')).toBe(redact('"josé@example.es"'));
});

test('keeps random ids and base64', () => {
  const digests = Array.from({ length: 20_000 }, (_, index) => createHash('sha512').update(String(index)).digest());
  const uuid = (hex: string) => hex.replace(/(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
  const ids = digests.flatMap((digest) => [
    digest.toString('hex', 0, 16),
    uuid(digest.toString('hex')),
    digest.toString('base64'),
  ]);
  expect(ids.filter((id) => redact(id) !== id)).toEqual([]);
  const image = Buffer.concat(digests).toString('base64');
  expect(redact(image) === image).toBe(true);
});

import { isUtf8 } from 'node:buffer';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MalformedInput } from '../../src/bytes/byte-reader.ts';
import { ByteWriter } from '../../src/bytes/byte-writer.ts';
import { writeInstant } from '../../src/bytes/instant.ts';
import { decodeRequest } from '../../src/otlp/decode.ts';
import { receiverWith } from './accepting.ts';
import { decode, encode } from './reference.ts';

const receive = receiverWith({ redaction: { enabled: false } });

const text = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 12 }),
  fc.string({ unit: 'grapheme', maxLength: 200, size: 'max' }),
);
const id = (size) =>
  fc.uint8Array({ minLength: size - 1, maxLength: size - 1 }).map((bytes) => `${Buffer.from(bytes).toString('hex')}01`);
const time = fc.bigInt(0n, 4_000_000_000_000_000_000n).map(String);
const few = (item) => fc.array(item, { maxLength: 3 });
const { pairs } = fc.letrec((tie) => ({
  pairs: fc.uniqueArray(fc.record({ key: fc.string({ maxLength: 5 }).map((key) => `k${key}`), value: tie('value') }), {
    selector: (pair) => pair.key,
    maxLength: 4,
  }),
  value: fc.oneof(
    { maxDepth: 3 },
    fc.record({ stringValue: text }),
    fc.record({ boolValue: fc.boolean() }),
    fc.record({ intValue: fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map(String) }),
    fc.record({ doubleValue: fc.double({ noNaN: true, noDefaultInfinity: true }) }),
    fc.record({ bytesValue: fc.uint8Array().map((bytes) => Buffer.from(bytes).toString('base64')) }),
    fc.record({ arrayValue: fc.record({ values: few(tie('value')) }) }),
    fc.record({ kvlistValue: fc.record({ values: tie('pairs') }) }),
  ),
}));
const span = fc.record({
  traceId: id(16),
  spanId: id(8),
  parentSpanId: fc.oneof(id(8), fc.constant('')),
  traceState: text,
  name: text,
  kind: fc.nat(5),
  startTimeUnixNano: time,
  endTimeUnixNano: time,
  attributes: pairs,
  events: few(fc.record({ timeUnixNano: time, name: text, attributes: pairs })),
  links: few(fc.record({ traceId: id(16), spanId: id(8), traceState: text, attributes: pairs })),
  status: fc.record({ code: fc.nat(2), message: text }),
  flags: fc.nat(),
});
const scopeSpans = fc.record({ scope: fc.record({ name: text, version: text }), spans: few(span) });
const requests = fc
  .record({
    resourceSpans: few(fc.record({ resource: fc.record({ attributes: pairs }), scopeSpans: few(scopeSpans) })),
  })
  .map((request) => JSON.parse(JSON.stringify(request)));

function json(value) {
  if (value.arrayValue) return `[${value.arrayValue.values.map(json)}]`;
  if (value.kvlistValue)
    return `{${value.kvlistValue.values.map((pair) => `${JSON.stringify(pair.key)}:${json(pair.value)}`)}}`;
  return value.intValue ?? JSON.stringify(Object.values(value)[0]);
}
const asTexts = (list) =>
  Object.fromEntries(list.map(({ key, value }) => [key, value.stringValue ?? value.bytesValue ?? json(value)]));

const sorted = (spans) => spans.map((one) => JSON.stringify(one)).sort();
const expected = (request) =>
  request.resourceSpans.flatMap(({ resource, scopeSpans }) =>
    scopeSpans.flatMap(({ scope, spans }) =>
      spans.map((one) => [
        [asTexts(resource.attributes), scope.name, scope.version],
        [
          one.traceId,
          one.spanId,
          one.parentSpanId,
          one.traceState,
          one.name,
          one.kind,
          one.status.code,
          one.status.message,
        ],
        [one.startTimeUnixNano, one.endTimeUnixNano, asTexts(one.attributes)],
        one.events.map((event) => [event.timeUnixNano, event.name, asTexts(event.attributes)]),
        one.links.map((link) => [link.traceId, link.spanId, link.traceState, asTexts(link.attributes)]),
      ]),
    ),
  );

function nanos(instant) {
  const writer = new ByteWriter();
  writeInstant(writer, instant);
  return String(writer.written().readBigUInt64LE());
}
const actual = (spans) =>
  spans.map((one) => [
    [one.source.resource.toRecord(), one.source.scopeName, one.source.scopeVersion],
    [one.traceId, one.spanId, one.parentSpanId, one.traceState, one.name, one.kind, one.statusCode, one.statusMessage],
    [nanos(one.start), nanos(one.end), one.attributes.toRecord()],
    one.events.map((event) => [nanos(event.time), event.name, event.attributes.toRecord()]),
    one.links.map((link) => [link.traceId, link.spanId, link.traceState, link.attributes.toRecord()]),
  ]);

test("a library's protobuf, and the same request as JSON, are read as they were written", () => {
  fc.assert(
    fc.property(requests, (request) => {
      expect(sorted(actual(receive(encode(request)).spans))).toEqual(sorted(expected(request)));
      expect(sorted(actual(receive(request).spans))).toEqual(sorted(expected(request)));
    }),
    { seed: 1, numRuns: 150 },
  );
});

test('a library reads our records as the spans that it sent', () => {
  const spansOf = (bytes) =>
    sorted(
      (decode('Request', bytes).resourceSpans ?? []).flatMap(({ scopeSpans = [] }) =>
        scopeSpans.flatMap(({ spans = [] }) => spans),
      ),
    );
  fc.assert(
    fc.property(requests, (request) => {
      expect(spansOf(receive(encode(request)).record)).toEqual(spansOf(encode(request)));
    }),
    { seed: 2, numRuns: 100 },
  );
});

function damaged(bytes, edits) {
  const copy = Buffer.from(bytes);
  for (const [at, byte] of edits) copy[at % copy.length] = byte;
  return edits.length === 1 ? copy.subarray(0, edits[0][0] % copy.length) : copy;
}
const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 6 });

function orMalformed(read) {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof MalformedInput)) throw error;
  }
}

test.each([
  ['protobuf', (request, changes) => damaged(encode(request), changes)],
  ['JSON', (request, changes) => damaged(Buffer.from(JSON.stringify(request)), changes).toString()],
])('damaged %s is refused with a cause, or gives a record that is sound', (_, damage) => {
  const samples = fc.sample(requests, { seed: 3, numRuns: 40 }).filter((request) => expected(request).length > 0);
  const outcomes = { refused: 0, stored: 0 };
  fc.assert(
    fc.property(fc.constantFrom(...samples), edits, (request, changes) => {
      const result = orMalformed(() => receive(damage(request, changes)));
      outcomes[result ? 'stored' : 'refused']++;
      if (!result) return;
      decode('Request', result.record);
      for (const { attributes } of result.spans) {
        expect(attributes.layout.keys.every((key) => isUtf8(attributes.bytes(key)))).toBe(true);
      }
    }),
    { seed: 4, numRuns: 1500 },
  );
  expect(Math.min(outcomes.refused, outcomes.stored)).toBeGreaterThan(20);
});

test('a record damaged on the topic is read or refused, and never anything else', () => {
  const samples = fc
    .sample(requests, { seed: 5, numRuns: 40 })
    .map(encode)
    .filter((bytes) => bytes.length > 100);
  let refused = 0;
  fc.assert(
    fc.property(fc.constantFrom(...samples), edits, (bytes, changes) => {
      if (!orMalformed(() => decodeRequest(damaged(bytes, changes)))) refused++;
    }),
    { seed: 6, numRuns: 1500 },
  );
  expect(refused).toBeGreaterThan(100);
});

// CPU time of the redactor alone: npx tsx benchmarks/micro/redaction.ts
import { createRedactor, type KeyRule, TEXT_RULE } from '../../src/redaction/index.ts';
import { redactionSettings } from '../../src/redaction/settings.ts';
import { median, rounded } from '../harness/statistics.ts';
import { loadProse } from '../traffic/prose.ts';
import { encodeRequest, streamBatches } from '../traffic/stream.ts';
import { WORKLOADS } from '../traffic/workloads.ts';

const SPANS = 10_000;
const ROUNDS = 15;

const redactor = createRedactor(redactionSettings.parse({}), 'benchmark');

/** The median microseconds to redact these values, laid end to end in one buffer as they are in a request. */
function time(values: { text: string; rule: KeyRule }[], rounds: number): number {
  const bytes = Buffer.from(values.map(({ text }) => text).join(''));
  let position = 0;
  const fields = values.map(({ text, rule }) => {
    const start = position;
    position += Buffer.byteLength(text);
    return { start, end: position, rule };
  });
  const round = () => {
    const before = process.cpuUsage();
    for (const { start, end, rule } of fields) redactor.redact(bytes, start, end, rule);
    const { user, system } = process.cpuUsage(before);
    return user + system;
  };
  return median(Array.from({ length: rounds }, round));
}

const prose = loadProse();
const rules = new Map<string, KeyRule>();
for (const name of ['agent', 'large', 'web'] as const) {
  const options = {
    play: WORKLOADS[name].player(prose),
    seed: 1,
    spans: SPANS,
    spansPerRequest: 512,
    from: 0,
    to: 60_000,
  };
  const batches = [...streamBatches(options, { sessions: 0, runs: 0 })];
  const spans = batches.flat();
  const values = spans.flatMap((span) =>
    Object.entries(span.attributes ?? {}).flatMap(([key, value]) => {
      const rule = rules.get(key) ?? redactor.ruleFor(key);
      rules.set(key, rule);
      return [value].flat().flatMap((text) => (typeof text === 'string' ? [{ text, rule }] : []));
    }),
  );
  const bytes = batches.reduce((total, batch) => total + encodeRequest(batch).body.length, 0);
  console.log(
    `${name}: ${rounded(time(values, ROUNDS) / spans.length)} µs a span of ${Math.round(bytes / spans.length)} bytes`,
  );
}

// Text made to keep the finders busy. In linear time, four times the length takes four times as long.
const HOSTILE = [
  '@',
  'a@',
  'a@a.',
  'a@b.cc ',
  '://a:',
  '1',
  '1 ',
  '1234567 x',
  '1.',
  '+1 ',
  '(1)',
  'f:',
  '%40',
  '\\',
  '\\"',
  'sk-',
  'eyJaaaaaaaaaaaaaaaaaaaa.',
  'pass=',
  'pass=1',
  'password:"',
  "password:'",
  'password is ',
  'Cookie: a=',
  'AB12 3456 ',
  '-----BEGIN PRIVATE KEY-----\n',
  '[4111111111111111,',
];
for (const unit of HOSTILE) {
  const [short, long] = [50_000, 200_000].map((length) =>
    time([{ text: unit.repeat(length / unit.length), rule: TEXT_RULE }], 3),
  ) as [number, number];
  console.log(
    `${JSON.stringify(unit)} repeated: ${rounded(long / 200)} ns a byte, ${(long / short).toFixed(1)}x the time for 4x the text`,
  );
}

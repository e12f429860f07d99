// CPU time and stored size of span facts alone: npx tsx benchmarks/micro/dialects.ts
import { readdirSync, readFileSync } from 'node:fs';
import { createFactReader } from '../../src/dialects/index.ts';
import { attributeSettings } from '../../src/dialects/settings.ts';
import { decodeRequest } from '../../src/otlp/decode.ts';
import type { RawSpan } from '../../src/spans/raw-span.ts';
import { readRawSpans } from '../../test/support/otlp.ts';
import { median, rounded } from '../harness/statistics.ts';
import { loadProse } from '../traffic/prose.ts';
import { encodeStream } from '../traffic/stream.ts';
import { WORKLOADS } from '../traffic/workloads.ts';

const SPANS = 10_000;
const ROUNDS = 15;
const CAPTURES = new URL('../../test/fixtures/sdk/', import.meta.url);

const readFacts = createFactReader(attributeSettings.parse({}));

function report(name: string, spans: readonly RawSpan[]): void {
  const round = () => {
    const before = process.cpuUsage();
    for (const span of spans) readFacts(span);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / spans.length;
  };
  const mean = (size: (span: RawSpan) => number) =>
    Math.round(spans.reduce((sum, span) => sum + size(span), 0) / spans.length);
  console.log({
    name,
    microsecondsPerSpan: rounded(median(Array.from({ length: ROUNDS }, round))),
    valueBytesPerSpan: mean((span) => span.attributes.storedValues().length),
    factBytesPerSpan: mean((span) => Buffer.byteLength(JSON.stringify(readFacts(span)))),
  });
}

const prose = loadProse();
for (const name of ['agent', 'large', 'web'] as const) {
  const play = WORKLOADS[name].player(prose);
  const { requests } = encodeStream({ play, seed: 1, spans: SPANS, spansPerRequest: 512, from: 0, to: 60_000 });
  report(
    name,
    requests.flatMap(({ body }) => decodeRequest(body)),
  );
}

const captured = readdirSync(CAPTURES)
  .filter((file) => file.endsWith('.jsonl'))
  .flatMap((file) => readRawSpans(readFileSync(new URL(file, CAPTURES), 'utf8')));
report('captures', Array.from({ length: Math.ceil(SPANS / captured.length) }, () => captured).flat());

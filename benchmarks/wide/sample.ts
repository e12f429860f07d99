import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { demoRequests } from '../../src/demo/requests.ts';
import { protobufFromJson } from '../../src/otlp/from-json.ts';

export interface SampleRequest {
  json: string;
  spans: number;
}

const SPANS_PER_REQUEST = 500;

/**
 * At least this many spans of the demo's traffic, which the speed work was not tuned to: as many copies of its four weeks
 * as it takes, each with its own seed and users.
 */
export function* sampleRequests(spans: number): Generator<SampleRequest> {
  const now = Date.now();
  let left = spans;
  for (let seed = 1; left > 0; seed++) {
    let batch = { resourceSpans: [] as unknown[], spans: 0 };
    const take = (): SampleRequest => {
      const { resourceSpans, spans } = batch;
      batch = { resourceSpans: [], spans: 0 };
      left -= spans;
      return { json: JSON.stringify({ resourceSpans }).replace(/"user-(?=\d)/g, `"user-${seed}-`), spans };
    };
    for (const { resourceSpans } of demoRequests({ seed, now })) {
      if (left <= 0) return;
      batch.resourceSpans.push(...resourceSpans);
      for (const scope of resourceSpans.flatMap(({ scopeSpans }) => scopeSpans)) batch.spans += scope.spans.length;
      if (batch.spans >= SPANS_PER_REQUEST) yield take();
    }
    if (batch.spans > 0) yield take();
  }
}

export const asProtobuf = ({ json }: SampleRequest): Buffer => Buffer.from(protobufFromJson(json).protobuf);

export const writeChunks = (file: string, chunks: Iterable<string | Buffer>) =>
  pipeline(chunks, createWriteStream(file));

import { toOtlpJson } from '../../src/demo/tracing/otlp-json.ts';
import { Random } from '../../src/demo/tracing/random.ts';
import { type RecordedSpan, Recorder } from '../../src/demo/tracing/recorder.ts';
import { protobufFromJson } from '../../src/otlp/from-json.ts';
import type { Player, Rows } from './workloads.ts';

export interface StreamOptions {
  play: Player;
  seed: number;
  /** The last session is played to its end, so there may be a few more. */
  spans: number;
  spansPerRequest: number;
  /** Sessions start evenly between these times. */
  from: number;
  to: number;
}

export interface Request {
  body: Buffer;
  spans: number;
}

export interface Traffic extends Rows {
  requests: Request[];
  spans: number;
  bytes: number;
}

const APP_INSTANCES = 4;
/** How much span time is sorted at once. */
const SLICE_MS = 10_000;

/** The requests of a live stream, encoded. */
export function encodeStream(options: StreamOptions): Traffic {
  const traffic: Traffic = { requests: [], spans: 0, bytes: 0, sessions: 0, runs: 0 };
  for (const batch of streamBatches(options, traffic)) {
    const request = encodeRequest(batch);
    traffic.requests.push(request);
    traffic.spans += request.spans;
    traffic.bytes += request.body.length;
  }
  return traffic;
}

export function encodeRequest(spans: RecordedSpan[]): Request {
  // The copy drops the encoder's spare capacity.
  return { body: Buffer.from(protobufFromJson(JSON.stringify(toOtlpJson(spans))).protobuf), spans: spans.length };
}

/**
 * Overlapping sessions on a few instances of an app, each of which exports its spans as they end. The rows that they
 * must leave are added to `rows`.
 */
export function* streamBatches(options: StreamOptions, rows: Rows): Generator<RecordedSpan[]> {
  const { play, spans, spansPerRequest, from, to } = options;
  const random = new Random(options.seed);
  const resources = Array.from({ length: APP_INSTANCES }, () => appResource(random));
  const batches = new Map(resources.map((resource): [object, RecordedSpan[]] => [resource, []]));
  let played = 0;
  let unfinished: RecordedSpan[] = [];
  const nextStart = () => from + (played / spans) * (to - from);

  for (let now = from + SLICE_MS; played < spans || unfinished.length > 0; now += SLICE_MS) {
    while (played < spans && nextStart() < now) {
      const recorder = new Recorder(random, nextStart(), random.pick(resources));
      const { sessions, runs } = play(recorder);
      rows.sessions += sessions;
      rows.runs += runs;
      played += recorder.spans.length;
      for (const span of recorder.spans) unfinished.push(span);
    }
    const ended = unfinished.filter((span) => span.end <= now).sort((a, b) => a.end - b.end);
    unfinished = unfinished.filter((span) => span.end > now);
    for (const span of ended) {
      const batch = batches.get(span.resource);
      if (batch?.push(span) === spansPerRequest) yield batch.splice(0);
    }
  }
  yield* [...batches.values()].filter((batch) => batch.length > 0);
}

function appResource(random: Random) {
  return {
    'service.name': 'assistant-api',
    'service.version': '4.18.2',
    'service.instance.id': random.uuid(),
    'deployment.environment.name': 'production',
    'host.name': `assistant-api-${random.hex(5)}`,
    'telemetry.sdk.language': 'nodejs',
    'telemetry.sdk.name': 'opentelemetry',
    'telemetry.sdk.version': '2.2.0',
  };
}

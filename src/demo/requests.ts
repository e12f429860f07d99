import { reviewTransactions, writeInvoice } from './product/activity.ts';
import { converse } from './product/conversation.ts';
import { callMcpServer } from './product/mcp-calls.ts';
import type { Visit } from './product/visit.ts';
import { type OtlpJsonRequest, toOtlpJson } from './tracing/otlp-json.ts';
import { Random } from './tracing/random.ts';
import { type RecordedSpan, Recorder } from './tracing/recorder.ts';

export interface DemoOptions {
  seed?: number;
  /** When the traffic ends. No span is later. */
  now?: Date | number;
  days?: number;
}

interface VisitKind {
  service: string;
  surface: string;
  parts: ((visit: Visit) => void)[];
}

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const VISITS_ON_A_WEEKDAY = 90;
const USERS = 260;

/** Newest first, with how many days before the end each reached production. Staging has each two days sooner. */
const RELEASES = [
  { version: '2.7.0', daysAgo: 3 },
  { version: '2.6.1', daysAgo: 11 },
  { version: '2.6.0', daysAgo: 18 },
  { version: '2.5.3', daysAgo: Number.POSITIVE_INFINITY },
];

const web = { service: 'books-web', surface: 'web' };
const VISIT_KINDS: [number, VisitKind][] = [
  [38, { ...web, parts: [converse] }],
  [10, { ...web, parts: [writeInvoice, converse] }],
  [8, { ...web, parts: [reviewTransactions, converse] }],
  [16, { ...web, parts: [writeInvoice] }],
  [8, { ...web, parts: [reviewTransactions] }],
  [11, { ...web, surface: 'mobile', parts: [converse] }],
  [9, { service: 'books-mcp', surface: 'mcp', parts: [callMcpServer] }],
];

/** Sample traffic of a bookkeeping app with AI agents, oldest first, one session a request. */
export function* demoRequests({ seed = 1, now = Date.now(), days = 28 }: DemoOptions = {}): Generator<OtlpJsonRequest> {
  const random = new Random(seed);
  const end = Number(now);
  for (const start of visitTimes(random, end - days * DAY, end)) {
    const spans = playVisit(random, start, (end - start) / DAY);
    if (spans.every((span) => span.end <= end)) yield toOtlpJson(spans);
  }
}

/** Busiest in the working day, and quieter at the weekend. */
function* visitTimes(random: Random, from: number, to: number): Generator<number> {
  for (let day = from - (from % DAY); day < to; day += DAY) {
    const weekend = new Date(day).getUTCDay() % 6 === 0;
    const length = Math.round(VISITS_ON_A_WEEKDAY * (weekend ? 0.55 : 1) * random.between(0.88, 1.12));
    const times = Array.from({ length }, () => day + (random.between(0, 12) + random.between(0, 12)) * HOUR);
    yield* times.filter((time) => time >= from && time < to).sort((a, b) => a - b);
  }
}

function playVisit(random: Random, start: number, daysAgo: number): RecordedSpan[] {
  const { service, surface, parts } = random.weighted(VISIT_KINDS);
  const staging = random.chance(0.07);
  const release = RELEASES.find((candidate) => daysAgo - (staging ? 2 : 0) < candidate.daysAgo);
  // A few regulars account for many of the visits.
  const user = staging
    ? `tester-${random.int(1, 4)}`
    : `user-${1000 + Math.floor(USERS * random.between(0, 1) ** 1.6)}`;
  const recorder = new Recorder(
    random,
    start,
    {
      'service.name': service,
      'service.version': release?.version,
      'deployment.environment.name': staging ? 'staging' : 'production',
      'telemetry.sdk.language': 'nodejs',
      'telemetry.sdk.name': 'opentelemetry',
    },
    { 'session.id': random.uuid(), 'user.id': user, 'spanfold.surface': surface },
  );
  for (const part of parts) {
    part({ recorder, daysAgo, onNewestRelease: release === RELEASES[0] });
    recorder.pause(60);
  }
  return recorder.spans;
}

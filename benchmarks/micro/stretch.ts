// CPU time of the analysis, without reading text: npx tsx benchmarks/micro/stretch.ts
import { createNormaliser } from '../../src/analysis/normalise.ts';
import { analyseStretch, analysisSettings, createRules, splitStretches } from '../../src/analysis/stretch/index.ts';
import type { ConversationReader } from '../../src/analysis/text/conversation.ts';
import { groupBy } from '../../src/collections/group-by.ts';
import { attributeSettings } from '../../src/dialects/settings.ts';
import { decodeRequest } from '../../src/otlp/decode.ts';
import type { Span } from '../../src/spans/span.ts';
import { median, rounded } from '../harness/statistics.ts';
import { loadProse } from '../traffic/prose.ts';
import { encodeStream } from '../traffic/stream.ts';
import { WORKLOADS, type WorkloadName } from '../traffic/workloads.ts';

const ROUNDS = 9;
const START = Date.UTC(2026, 0, 1);

const oneGoal: ConversationReader = (turns) => ({
  turns: turns.map((_, position) => ({ startsTask: position === 0, signals: [] })),
  goals: [{ summary: '', category: '' }],
});
const settings = analysisSettings.parse({});
const rules = createRules(settings, oneGoal, () => '');
const normalise = createNormaliser({ ...settings, attributes: attributeSettings.parse({}) });
const prose = loadProse();

function spansOf(name: WorkloadName, count: number): Span[] {
  const play = WORKLOADS[name].player(prose);
  const { requests } = encodeStream({
    play,
    seed: 1,
    spans: count,
    spansPerRequest: 512,
    from: START,
    to: START + 3_600_000,
  });
  return requests.flatMap(({ body }) => decodeRequest(body).map(normalise));
}

function microsecondsPerSpan(sessions: Span[][]): string {
  const round = () => {
    const before = process.cpuUsage();
    for (const session of sessions) {
      for (const spans of splitStretches(session, settings))
        analyseStretch({ sessionId: 's', spans, feedback: [] }, rules);
    }
    const { user, system } = process.cpuUsage(before);
    return user + system;
  };
  return `${rounded(median(Array.from({ length: ROUNDS }, round)) / sessions.flat().length)} µs`;
}

for (const name of ['agent', 'tiny'] as const) {
  const spans = spansOf(name, 100_000);
  const sessions = [...groupBy(spans, (span) => span.facts.session).values()];
  console.log(`${name}: ${microsecondsPerSpan(sessions)} a span in ${sessions.length} sessions`);
  for (const size of [25_000, 100_000]) {
    console.log(`${name}: ${microsecondsPerSpan([spans.slice(0, size)])} a span in one session of ${size}`);
  }
}

import { agentSessions } from '../../benchmarks/traffic/agent-session.ts';
import type { Prose } from '../../benchmarks/traffic/prose.ts';
import { encodeStream, type Traffic } from '../../benchmarks/traffic/stream.ts';
import { type Player, productActions, webRequest } from '../../benchmarks/traffic/workloads.ts';
import type { Recorder } from '../../src/demo/tracing/recorder.ts';

const HOUR = 3_600_000;
const SPANS_PER_REQUEST = 50;

const SENTENCES = [
  'Where is my order?',
  'Thanks, that worked.',
  'That is still wrong.',
  'Different question: how do I change my password?',
  'Write a short note to the supplier.',
];

/** The fault suite downloads nothing, and what the text says does not matter to it. */
export const stockProse: Prose = (random) => random.pick(SENTENCES);

/** Sessions with numbered ids, of each kind that is put together in a different way. It spans a midnight. */
export function taggedTraffic(seed: number, spans: number): Traffic {
  const chat = agentSessions(stockProse, { instructions: 1, message: 1, toolOutput: 1, reply: 1 });
  let count = 0;

  /** Puts the ids on the spans that `carries` picks. */
  function tagged(play: (recorder: Recorder) => number, carries = (_isRoot: boolean) => true): Player {
    return (recorder) => {
      const runs = play(recorder);
      const ids = { 'session.id': `session-${seed}-${count++}`, 'user.id': `user-${recorder.random.int(1, 500)}` };
      for (const span of recorder.spans) if (carries(!span.parentSpanId)) Object.assign(span.attributes ?? {}, ids);
      // A tool that is far too fast now and then gives findings to check for duplicates.
      const tool = recorder.spans.find((span) => span.name.startsWith('execute_tool'));
      if (tool && recorder.random.chance(0.1)) tool.end = tool.start + 1;
      return { sessions: 1, runs };
    };
  }

  function comesBack(recorder: Recorder): number {
    const runs = chat(recorder);
    recorder.now += 0.7 * HOUR;
    return runs + chat(recorder);
  }

  const kinds: [number, Player][] = [
    [4, tagged(chat)],
    // The children go to other partitions than their root, which comes last.
    [3, tagged(chat, (isRoot) => isRoot)],
    [1, tagged(comesBack)],
    [1, tagged(productActions)],
    [6, webRequest],
  ];
  const midnight = new Date(Date.now() - 24 * HOUR).setUTCHours(0, 0, 0, 0);
  return encodeStream({
    play: (recorder) => recorder.random.weighted(kinds)(recorder),
    seed,
    spans,
    spansPerRequest: SPANS_PER_REQUEST,
    from: midnight - HOUR,
    to: midnight + HOUR,
  });
}

import { Random } from '../../src/demo/tracing/random.ts';
import { model, usage } from '../runs/support.ts';
import { agent, BOOM, span, tool } from '../stretch/made-up.ts';

export const FAULTS = [
  'many_tool_calls',
  'retrieval_empty',
  'retrieval_short',
  'too_fast',
  'too_slow',
  'close_decision',
  'truncated_tool_call',
  'invalid_arguments',
];

/** A tool's median seconds, and the standard deviation of their logarithm. */
const TOOLS = { lookup: [0.08, 0.3], search: [0.4, 0.5], crawl: [1.5, 0.7] };
const INVALID = { type: 'AI_InvalidToolInputError', message: 'Invalid input for tool' };

/**
 * Runs of one agent with content capture off. A normal run has a decision, a retrieval and 2 to 8 tool calls, of which
 * 4% fail and, for `lookup`, 25% are answered from a cache. A planted fault is 12 to 20 more tool calls, 0 to 2 chunks
 * instead of 6 to 10, a step 20 to 100 times faster or slower, a score within 0.02 of its threshold, or a broken call.
 */
export function runMaker(seed) {
  const random = new Random(seed);
  const bell = () => Math.sqrt(-2 * Math.log(1 - random.between(0, 1))) * Math.cos(random.between(0, 2 * Math.PI));
  const near = (median, spread) => median * Math.exp(spread * bell());

  return (start, fault, options = {}) => {
    const top = agent('support', start);
    const spans = [];
    let at = start;
    const add = (make, took, attributes) => {
      spans.push(make(at, { parent: top, took, ...attributes }));
      at += took + 0.005;
    };
    const named = (make, name) => (time, attributes) => make(name, time, attributes);
    const callModel = (finish) => {
      const written = Math.round(near(finish === 'stop' ? 250 : 30, 0.7));
      add(model, near(0.5 + written / 80, 0.3), { finish, ...usage(900, written) });
    };

    const margin = fault === 'close_decision' ? random.between(0, 0.02) : random.between(0.05, 0.45);
    const score = 0.5 + random.pick([-1, 1]) * margin;
    add(named(span, 'route'), 0.001, {
      'spanfold.decision.taken': score > 0.5 ? 'small' : 'large',
      'spanfold.decision.score': score,
      'spanfold.decision.threshold': 0.5,
    });
    const chunks = { retrieval_empty: 0, retrieval_short: random.int(1, 2) }[fault] ?? random.int(6, 10);
    add(named(span, 'retrieve'), near(0.2, 0.35), { 'chunks.requested': 10, 'chunks.returned': chunks });

    const usual = 2 + Array.from({ length: 6 }).filter(() => random.chance(0.35)).length;
    for (let round = 0; round < usual + (fault === 'many_tool_calls' ? random.int(12, 20) : 0); round++) {
      const planted = round === 0 ? fault : undefined;
      const factor = { too_fast: 1 / random.between(20, 100), too_slow: random.between(20, 100) }[planted];
      const name = random.pick(planted === 'too_fast' ? ['search', 'crawl'] : Object.keys(TOOLS));
      const cached = !factor && name === 'lookup' && random.chance(0.25);
      const broken = { invalid_arguments: INVALID, truncated_tool_call: BOOM }[planted];
      callModel(planted === 'truncated_tool_call' ? 'length' : 'tool_calls');
      add(named(tool, name), cached ? 0.002 : near(...TOOLS[name]) * (factor ?? 1), {
        thrown: broken ?? (!factor && random.chance(0.04) ? BOOM : undefined),
      });
    }
    callModel('stop');
    const whole = agent('support', start, { took: at - start, ...options });
    const ids = { traceId: top.traceId, spanId: top.spanId };
    return [{ ...whole, ...ids, raw: { ...whole.raw, ...ids } }, ...spans];
  };
}

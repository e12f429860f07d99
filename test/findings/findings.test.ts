import { describe, expect, test } from 'vitest';
import {
  buildBaseline,
  explainRun,
  findingSettings,
  findOddities,
  renderExplanation,
} from '../../src/analysis/findings/index.ts';
import { decodeShape } from '../../src/analysis/runs/shape.ts';
import { asks, called, model, runsOf, usage } from '../runs/support.ts';
import { agent, BOOM, span, tool } from '../stretch/made-up.ts';
import { FAULTS, runMaker } from './traffic.ts';

const settings = findingSettings.parse({});
const stepsOf = (...spans) => decodeShape(runsOf(...spans)[0].shape);

test.each([1, 2, 3])('traffic %i: at least 95% of planted faults are found, in at most 2% of normal runs', (seed) => {
  const make = runMaker(seed);
  // One run in ten has a fault, and those that completed are in the baseline too.
  const history = Array.from({ length: settings.baselineRuns }, (_, n) =>
    stepsOf(make(0, n % 10 ? undefined : FAULTS[(n / 10) % 8])),
  );
  const baseline = buildBaseline(history, settings.minSamples);
  const kindsIn = (fault) => findOddities(stepsOf(make(0, fault)), baseline, settings).map(({ kind }) => kind);

  const planted = FAULTS.flatMap((fault) => Array(40).fill(fault));
  const found = planted.filter((fault) => kindsIn(fault).includes(fault)).length / planted.length;
  const flagged = Array.from({ length: 1000 }).filter(() => kindsIn().length > 0).length / 1000;
  expect(found).toBeGreaterThanOrEqual(0.95);
  expect(flagged).toBeLessThanOrEqual(0.02);
});

/** A run of these steps, a second apart, each a function of its start and parent. */
function run(...makers) {
  const parent = agent('a', 0, { took: 99 });
  return [parent, ...makers.map((make, at) => make(at, parent)), model(90, { parent, finish: 'stop' })];
}
const calls = (name, options) => (at, parent) => tool(name, at, { parent, ...options });
const thinks = (options) => (at, parent) => model(at, { parent, took: 0.9, finish: 'tool_calls', ...options });
const retrieves = (returned, requested) => (at, parent) =>
  span('retrieve', at, { parent, 'chunks.returned': returned, 'chunks.requested': requested });

describe('findings', () => {
  const usual = stepsOf(run(retrieves(8), thinks(), ...Array(6).fill(calls('t'))));
  const baseline = buildBaseline(Array(20).fill(usual), 20);
  const found = (steps, against = baseline) =>
    findOddities(stepsOf(run(...steps)), against, settings).map((finding) => Object.values(finding).join(' '));
  const six = Array(6).fill(calls('t'));

  test('give the step, the observed value and the typical one', () => {
    expect(found([retrieves(2), calls('t', { took: 0.002 }), calls('t', { took: 0.9 })])).toEqual([
      ' few_tool_calls tool calls 2 6',
      'S1 retrieval_short retrieve 2 8',
      'S2 too_fast t 2 200',
      'S3 too_slow t 900 200',
    ]);
  });

  test('pass over a quick failure, a long answer and a retrieval that got what it asked for', () => {
    const longAnswer = thinks({ took: 20, ...usage(100, 1500) });
    expect(found([retrieves(2, 2), longAnswer, calls('t', { took: 0.001, thrown: BOOM }), ...six])).toEqual([]);
  });

  test('that compare need enough samples, and the others none', () => {
    const young = buildBaseline(Array(3).fill(usual), 20);
    expect(found([retrieves(0), calls('t', { took: 0.001, 'spanfold.tool.valid': false })], young)).toEqual([
      'S1 retrieval_empty retrieve 0 ',
      'S2 invalid_arguments t 1 0',
    ]);
  });

  test('see arguments that break off, but not ones that only a length limit on attributes cut', () => {
    const output = asks(['c1', 't', '{"path": "/ho']);
    expect(found([...six, thinks({ output, finish: 'length' })])).toEqual(['S7 truncated_tool_call gpt-4o-mini 1 0']);
    expect(found([...six, thinks({ output }), calls('t', called('{"path": "/ho', 'c1'))])).toEqual([]);
  });
});

describe('why', () => {
  const stored = (...steps) => runsOf(run(...steps))[0];
  const good = [
    stored(thinks(), calls('other')),
    ...[0.1, 0.2, 0.3].map((took) =>
      stored(retrieves(8), thinks(), calls('lookup', { took }), thinks(), calls('reply')),
    ),
  ];

  test('names the first step where a run parts from the most typical one, and aligns the rest', () => {
    const odd = stored(retrieves(5), thinks(), calls('lookup', { thrown: BOOM }), thinks(), calls('reply'));
    const explanation = explainRun(odd, good, undefined, settings);
    expect(explanation.comparison).toMatchObject({
      run: { run_id: good[2].run_id },
      firstDifference: { step: { ref: 'S3', state: 'failed' }, other: { ref: 'S3', state: '' } },
    });
    expect(explanation.comparison.steps.filter(({ step, other }) => step && other)).toHaveLength(5);
    expect(renderExplanation(explanation)).toContain('They first part at: S3 tool lookup (failed, 200ms).');
  });

  test('counts an empty retrieval as a difference', () => {
    const odd = stored(retrieves(0), thinks(), calls('lookup'), thinks(), calls('reply'));
    expect(explainRun(odd, good, undefined, settings).comparison.firstDifference.step.ref).toBe('S1');
  });

  test('compares with the run asked for, and never with itself', () => {
    expect(explainRun(good[1], [], good[3], settings).comparison).toMatchObject({
      isTypical: false,
      firstDifference: null,
    });
    expect(explainRun(good[0], [good[0]], undefined, settings).comparison).toBeNull();
  });

  test('keeps every step of two long runs that share little', () => {
    const long = (name) => ({
      ...good[0],
      shape: JSON.stringify(Array.from({ length: 10_000 }, (_, n) => [`S${n + 1}`, 'tool', n < 5 ? 'same' : name, 1])),
    });
    const { comparison } = explainRun(long('a'), [], long('b'), settings);
    expect(comparison.firstDifference.step.ref).toBe('S6');
    expect(comparison.steps).toHaveLength(5 + 2 * 9995);
  });
});

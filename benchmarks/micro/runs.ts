// CPU time of very long and very deep runs, and of findings: npx tsx benchmarks/micro/runs.ts
import { createPriceList, findCalls } from '../../src/analysis/calls/index.ts';
import { buildBaseline, findingSettings, findOddities } from '../../src/analysis/findings/index.ts';
import { findRuns } from '../../src/analysis/runs/index.ts';
import { decodeShape } from '../../src/analysis/runs/shape.ts';
import { readStretch } from '../../src/analysis/stretch/index.ts';
import { createTrajectoryReader, renderTrajectory } from '../../src/analysis/trajectory/index.ts';
import { buildTree } from '../../src/analysis/tree/index.ts';
import { attributeSettings } from '../../src/dialects/settings.ts';
import type { Span } from '../../src/spans/span.ts';
import { runMaker } from '../../test/findings/traffic.ts';
import { called, model } from '../../test/runs/support.ts';
import { agent, rulesWith, span, tool } from '../../test/stretch/made-up.ts';
import { median, rounded } from '../harness/statistics.ts';

const ROUNDS = 15;
const prices = createPriceList({ models: {} });
const readTrajectories = createTrajectoryReader(attributeSettings.parse({}));

function microsecondsEach(count: number, work: () => unknown): number {
  const round = () => {
    const before = process.cpuUsage();
    work();
    const { user, system } = process.cpuUsage(before);
    return (user + system) / count;
  };
  return rounded(median(Array.from({ length: ROUNDS }, round)));
}

function runsIn(spans: Span[]) {
  const tree = buildTree(spans);
  return findRuns(tree, findCalls(tree, prices), 600_000);
}

const step = (at: number, parent: Span) =>
  at % 2 ? tool('t', at, { parent, ...called({ at }) }) : model(at, { parent });

const SHAPES = {
  long(size: number) {
    const top = agent('a', 0, { took: size });
    return [top, ...Array.from({ length: size }, (_, at) => step(at, top))];
  },
  deep(size: number) {
    const spans = [agent('a', 0)];
    while (spans.length < size) spans.push((spans.length % 2 ? tool : agent)('inner', 0, { parent: spans.at(-1) }));
    return spans;
  },
  'deep, with no agent span'(size: number) {
    const spans = [];
    for (let at = 0, parent: Span | undefined; at < size / 2; at++) {
      parent = span('round', at, { parent, took: size - at });
      spans.push(parent, step(at, parent));
    }
    return spans;
  },
};

for (const [name, make] of Object.entries(SHAPES)) {
  for (const size of [10_000, 1000]) {
    const spans = make(size);
    const stretch = readStretch({ sessionId: 's', spans, feedback: [] }, rulesWith());
    const trajectories = readTrajectories(
      stretch,
      spans.map(({ raw }) => raw),
    );
    const render = () =>
      stretch.runs.flatMap(({ row }) => trajectories.run(row.run_id) ?? []).map((run) => renderTrajectory(run));
    console.log(name, size, {
      runsPerSpan: microsecondsEach(size, () => runsIn(spans)),
      trajectoryPerSpan: microsecondsEach(size, render),
    });
  }
}

const settings = findingSettings.parse({});
const makeRun = runMaker(1);
const shapes = Array.from({ length: 3000 }, () => runsIn(makeRun(0)).map(({ row }) => row.shape)).flat();
const baseline = buildBaseline(shapes.slice(0, settings.baselineRuns).map(decodeShape), settings.minSamples);
console.log('findings', {
  stepsPerRun: rounded(shapes.flatMap(decodeShape).length / shapes.length),
  perRun: microsecondsEach(shapes.length, () =>
    shapes.map((shape) => findOddities(decodeShape(shape), baseline, settings)),
  ),
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildTree } from '../../src/analysis/tree/index.ts';
import { agent, analyse, span, T0, tool } from '../stretch/made-up.ts';
import { changed, model, runsOf } from './support.ts';

const DAY = 86_400;
const nodeOf = (tree, made) => tree.nodes.find((node) => node.span === made);

test('any parents, with cycles and missing ones, give a tree with each span once', () => {
  const makers = [
    (at) => span('work', at),
    (at) => agent('a', at, { took: 9 }),
    (at) => tool('t', at),
    (at) => model(at),
  ];
  const layouts = fc.array(fc.tuple(fc.nat(3), fc.nat(14), fc.nat(3)), { minLength: 1, maxLength: 12 });
  const id = (number) => String(number).padStart(16, '0');
  fc.assert(
    fc.property(layouts, (layout) => {
      const spans = layout.map(([maker, parent, at], number) => ({
        ...makers[maker](at),
        traceId: 'a'.repeat(32),
        spanId: id(number),
        parentSpanId: id(parent),
      }));
      const { nodes } = buildTree(spans);
      expect(nodes.map((node) => node.span.spanId).sort()).toEqual(spans.map(({ spanId }) => spanId));
      for (const node of nodes) expect(node.parent?.index ?? -1).toBeLessThan(node.index);
      expect(analyse(spans.toReversed())).toEqual(analyse(spans));
    }),
    { seed: 4, numRuns: 400 },
  );
});

test('a span takes labels from its nearest ancestor, then its user and chat from anywhere in the trace', () => {
  const root = span('root', 0, { 'spanfold.surface': 'web' });
  const middle = span('middle', 0, { parent: root, 'spanfold.surface': 'editor', 'spanfold.agent': 'writer' });
  const leaf = span('leaf', 0, { parent: middle });
  const sibling = span('sibling', 1, { parent: root, 'user.id': 'u1', 'spanfold.chat.id': 'c1', 'document.id': 'd1' });
  expect(nodeOf(buildTree([leaf, sibling, middle, root]), leaf)).toMatchObject({
    surface: 'editor',
    agent: 'writer',
    user: 'u1',
    chat: 'c1',
    document: '',
  });
});

test('a zero or skewed time has no duration and moves nothing; a span that is merely long keeps its own', () => {
  const root = span('root', 0, { took: 5 });
  const zero = changed(span('zero', 1, { parent: root }), { start: { ms: 0, nanos: 0 } });
  const ahead = span('ahead', 365 * DAY, { parent: root });
  const long = span('long', -2 * DAY, { parent: root, took: 2 * DAY + 1 });
  const tree = buildTree([root, zero, ahead, long]);
  for (const made of [zero, ahead]) expect(nodeOf(tree, made)).toMatchObject({ timed: false, startMs: T0, endMs: T0 });
  expect(nodeOf(tree, long)).toMatchObject({ timed: true, endMs: T0 + 1000 });
});

test('a run whose root has no time takes it from its calls', () => {
  const top = changed(agent('a', 0), { start: { ms: 0, nanos: 0 } });
  const [run] = runsOf(top, model(1, { parent: top }), tool('t', 2, { parent: top }), model(3, { parent: top }));
  expect(run).toMatchObject({ start_time: T0 + 1000, duration_ms: 3000 });
});

test('spans with missing parents join the agent that was running', () => {
  const top = agent('a', 0, { took: 5 });
  const lost = (spanId) => ({ parent: { traceId: top.traceId, spanId } });
  const spans = [model(0, lost('f1')), tool('t', 1, lost('f2')), model(2, { ...lost('f3'), finish: 'stop' })];
  expect(runsOf(top, ...spans)).toMatchObject([{ agent: 'a', ai_calls: 2, tool_calls: 1, reason: 'completed' }]);
});

test('a tree 10,000 deep and a run of 10,000 steps are counted right', () => {
  const deep = [agent('a', 0, { took: 9 })];
  for (let depth = 1; depth < 10_000; depth++) {
    deep.push((depth % 2 ? tool : agent)('inner', 0, { parent: deep.at(-1), took: 9 }));
  }
  expect(runsOf(deep)).toMatchObject([{ agent: 'a', tool_calls: 5000 }]);

  const parent = agent('a', 0, { took: 20_000 });
  const steps = Array.from({ length: 10_000 }, (_, at) => (at % 2 ? tool('t', at, { parent }) : model(at, { parent })));
  expect(runsOf(parent, steps)).toMatchObject([{ ai_calls: 5000, tool_calls: 5000, input_tokens: 500_000 }]);
});

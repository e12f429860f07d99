import { beforeEach, expect, test } from 'vitest';
import { baselineRuns } from '../../src/derived/findings-store.ts';
import { useStore } from '../daily/store.ts';
import { model } from '../runs/support.ts';
import { agent, BOOM, mcp, span, tool } from '../stretch/made-up.ts';

const world = useStore();
const AGENT = { service: 'shop', environment: '', agent: "it's \\ mine", kind: 'genai' };
const findings = () => world.select('SELECT step, kind, subject, observed, typical FROM run_findings ORDER BY step');
const baseline = (key = AGENT) => baselineRuns(world.db, key);

beforeEach(() =>
  Promise.all(['run_baselines', 'odd_runs'].map((table) => world.db.command(`TRUNCATE TABLE ${table}`))),
);

function run(number, { toolOptions, ...options } = {}) {
  const at = number * 10;
  const parent = agent(AGENT.agent, at, { took: 5, 'session.id': `s${number}`, ...options });
  return [
    parent,
    model(at, { parent }),
    tool('lookup', at + 1, { parent, ...toolOptions }),
    model(at + 3, { parent, finish: 'stop' }),
  ];
}
const usual = (count, from = 0) => Array.from({ length: count }, (_, n) => run(from + n));

test("a run is judged against its agent's earlier runs, and sending it all again changes nothing", async () => {
  const spans = [usual(25), run(30, { toolOptions: { took: 0.002 } })];
  await world.send(spans[0]);
  expect(await findings()).toEqual([]);
  await world.send(spans[1]);
  expect(await findings()).toEqual([['S2', 'too_fast', 'lookup', 2, 200]]);
  expect(await world.select('SELECT count() > 0 FROM run_findings JOIN agent_runs USING run_id')).toEqual([[1]]);

  const before = await baseline();
  await world.send(spans);
  expect(before).toHaveLength(26);
  expect(await baseline()).toEqual(before);
  expect(await findings()).toHaveLength(1);
});

test('a late span replaces the findings of its run, and a failed run is in no baseline', async () => {
  const [parent, ...steps] = run(0, {
    thrown: BOOM,
    toolOptions: { 'spanfold.tool.valid': false, 'session.id': 's0' },
  });
  const holder = span('answer', 0, { parent, took: 5 });
  const held = [holder, ...steps.map((step) => ({ ...step, raw: { ...step.raw, parentSpanId: holder.spanId } }))];
  const traced = { ...AGENT, agent: '', kind: 'traced' };
  await world.send(held);
  expect(await baseline(traced)).toHaveLength(1);
  const [[first]] = await world.select('SELECT run_id FROM run_findings');

  await world.send([parent]);
  const runs = await world.select('SELECT run_id FROM agent_runs');
  expect(runs).not.toEqual([[first]]);
  expect(await world.select('SELECT run_id FROM run_findings')).toEqual(runs);
  expect(await baseline()).toEqual([]);
});

test('a baseline keeps only the latest runs of one environment', async () => {
  world.settings.findings.baselineRuns = 3;
  await world.send([usual(4, 10), [run(20, { environment: 'staging' })]]);
  await world.send(usual(2));
  const latest = await world.select(
    `SELECT run_id FROM agent_runs WHERE environment = '' ORDER BY start_time DESC LIMIT 3`,
  );
  expect((await baseline()).map(({ run_id }) => [run_id])).toEqual(latest);
});

test('a run of MCP calls is in the baseline when none failed', async () => {
  await world.send([mcp('t', 0, { 'session.id': 'a' }), mcp('t', 0, { 'session.id': 'b', thrown: BOOM })]);
  expect(await baseline({ ...AGENT, agent: '', kind: 'mcp' })).toHaveLength(1);
});

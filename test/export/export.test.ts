import { beforeAll, describe, expect, test } from 'vitest';
import { z } from 'zod';
import { exportLines } from '../../src/export/index.ts';
import { importFixtures, useData } from '../reading/support.ts';
import { asks, called, model, says } from '../runs/support.ts';
import { agent, mcp, tool } from '../stretch/made-up.ts';

const NESTED = `{"a":${'['.repeat(30_000)}${']'.repeat(30_000)}}`;

function oddRun() {
  const root = agent('odd', 0, { took: 20, 'session.id': 'odd' });
  const inputs = ['{"cut": "of', '[1,2]', NESTED];
  return [
    root,
    ...inputs.flatMap((input, turn) => [
      model(1 + 3 * turn, { parent: root, input: [says('user', 'Go')], output: asks(['same', `tool${turn}`, input]) }),
      tool(`tool${turn}`, 2.5 + 3 * turn, { parent: root, ...called(input, 'same') }),
    ]),
  ];
}

const world = useData(async (it) => {
  await importFixtures(it, 'sdk', 'python');
  const many = Array.from({ length: 450 }, (_, n) =>
    mcp('search', 0, { 'session.id': `many-${n}`, environment: 'many' }),
  );
  await it.send([oddRun(), many]);
});

async function exported(format, filters = {}, limit = undefined) {
  const all = [];
  for await (const line of exportLines(world.source, { format, filters, limit }).lines) all.push(JSON.parse(line));
  return all;
}

/** ATIF v1.7 as far as it is used. `validate-atif.ts` runs Harbor's own validator. */
const extra = z.record(z.string(), z.unknown()).optional();
const count = z.int().min(0);
const result = z.strictObject({
  source_call_id: z.string().optional(),
  content: z.string().optional(),
  subagent_trajectory_ref: z.array(z.strictObject({ trajectory_id: z.string() })).optional(),
  extra,
});
const plainStep = z.strictObject({
  step_id: count,
  source: z.enum(['system', 'user']),
  message: z.string(),
  timestamp: z.iso.datetime().optional(),
  extra,
});
const agentStep = plainStep.extend({
  source: z.literal('agent'),
  model_name: z.string().optional(),
  llm_call_count: count.optional(),
  tool_calls: z
    .array(z.strictObject({ tool_call_id: z.string(), function_name: z.string(), arguments: extra.unwrap() }))
    .optional(),
  observation: z.strictObject({ results: z.array(result) }).optional(),
  metrics: z
    .strictObject({
      prompt_tokens: count,
      completion_tokens: count,
      cached_tokens: count,
      cost_usd: z.number().optional(),
    })
    .optional(),
});
const atif = z.strictObject({
  schema_version: z.literal('ATIF-v1.7'),
  session_id: z.string(),
  trajectory_id: z.string(),
  agent: z.strictObject({ name: z.string(), version: z.string(), model_name: z.string().optional() }),
  steps: z.array(z.union([plainStep, agentStep])).min(1),
  get subagent_trajectories() {
    return z.array(atif).optional();
  },
  final_metrics: extra,
  extra,
});

const withSubagents = (trajectory) => [trajectory, ...(trajectory.subagent_trajectories ?? []).flatMap(withSubagents)];
const resultsOf = (step) => step.observation?.results ?? [];

describe('ATIF', () => {
  let all = [];
  beforeAll(async () => {
    all = await exported('atif');
  });

  test('has each stored run once, across batches', async () => {
    const stored = await world.rows('SELECT run_id FROM agent_runs ORDER BY run_id');
    expect(all.map((run) => run.trajectory_id).sort()).toEqual(stored.map((run) => run.run_id));
    expect(await exported('atif', { environment: 'many' }, 230)).toHaveLength(230);
  });

  test('follows the schema, and every reference resolves', () => {
    for (const { steps, subagent_trajectories = [] } of all.map((run) => atif.parse(run)).flatMap(withSubagents)) {
      expect(steps.map((step) => step.step_id)).toEqual(steps.map((_, index) => index + 1));
      for (const step of steps) {
        const ids = [undefined, ...(step.tool_calls ?? []).map((call) => call.tool_call_id)];
        for (const { source_call_id } of resultsOf(step)) expect(ids).toContain(source_call_id);
        if (step.llm_call_count === 0) expect(step.metrics).toBeUndefined();
      }
      const references = steps.flatMap(resultsOf).flatMap((found) => found.subagent_trajectory_ref ?? []);
      expect(references.map((ref) => ref.trajectory_id)).toEqual(subagent_trajectories.map((sub) => sub.trajectory_id));
    }
    expect(all.filter((run) => run.subagent_trajectories).length).toBeGreaterThan(1);
  });

  test('holds every AI call and tool call that the run counts', () => {
    for (const run of all) {
      const steps = withSubagents(run).flatMap((trajectory) => trajectory.steps);
      const results = steps.flatMap(resultsOf).filter((found) => found.source_call_id);
      expect({
        ai_calls: steps.filter((step) => step.llm_call_count === 1).length,
        tool_calls: results.length,
        failed_tool_calls: results.filter((found) => found.extra.status === 'failed').length,
      }).toEqual({
        ai_calls: run.extra.ai_calls,
        tool_calls: run.extra.tool_calls,
        failed_tool_calls: run.extra.failed_tool_calls,
      });
    }
  });

  test('keeps arguments that are no object as text, and makes a reused call id unique', () => {
    const calls = all.find((run) => run.session_id === 'odd').steps.flatMap((step) => step.tool_calls ?? []);
    expect(calls.map((call) => call.arguments)).toEqual([
      { input: '{"cut": "of' },
      { input: '[1,2]' },
      { input: NESTED },
    ]);
    expect(new Set(calls.map((call) => call.tool_call_id)).size).toBe(3);
  });
});

describe('chat', () => {
  test('answers each tool call straight after the message that makes it', async () => {
    const all = await exported('chat');
    expect(all).toHaveLength(await world.value('SELECT count() FROM agent_runs'));
    for (const { messages } of all) {
      const expected = messages.flatMap(({ role, tool_calls = [] }) =>
        role === 'tool' ? [] : [role, ...tool_calls.map((call) => call.id)],
      );
      expect(messages.map((message) => message.tool_call_id ?? message.role)).toEqual(expected);
      for (const call of messages.flatMap((message) => message.tool_calls ?? []))
        expect(JSON.parse(call.function.arguments)).toBeTypeOf('object');
    }
  });

  test('the command takes the filters as options', async () => {
    const filters = ['--kind', 'ai_sdk', '--min-repairs', '1', '--result', 'completed', '--limit', '1'];
    const { messages } = JSON.parse(await world.app.run('export', '--format', 'chat', ...filters));
    const spoken = messages.filter((message) => message.role !== 'system');
    expect(spoken.map((message) => message.role)).toEqual([
      'user',
      'assistant',
      'tool',
      'assistant',
      'tool',
      'assistant',
    ]);
    expect(spoken.filter((message) => !message.tool_calls).every((message) => message.content.length > 0)).toBe(true);
  });
});

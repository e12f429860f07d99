import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeShape } from '../../src/analysis/runs/shape.ts';
import { readStretch } from '../../src/analysis/stretch/index.ts';
import {
  allSteps,
  createTrajectoryReader,
  findStep,
  markData,
  renderFullStep,
  renderTrajectory,
} from '../../src/analysis/trajectory/index.ts';
import { attributeSettings } from '../../src/dialects/settings.ts';
import { asks, CAPTURES, called, capture, model, says } from '../runs/support.ts';
import { actions, agent, BOOM, request, rulesWith, span, tool } from '../stretch/made-up.ts';

const readTrajectories = createTrajectoryReader(attributeSettings.parse({}));
const rules = rulesWith();

function read(...made) {
  const spans = made.flat();
  const stretch = readStretch({ sessionId: 's1', spans, feedback: [] }, rules);
  const trajectories = readTrajectories(
    stretch,
    spans.map(({ raw }) => raw),
  );
  return {
    stretch,
    runs: stretch.runs.map(({ row }) => trajectories.run(row.run_id)),
    tasks: stretch.tasks.map(({ row }) => trajectories.task(row.task_id)),
  };
}

const runOf = (...made) => read(...made).runs[0];
const listed = ({ steps }) =>
  allSteps(steps)
    .map(({ ref, kind }) => `${ref} ${kind}`)
    .join(', ');

test.each(CAPTURES)('%s has a step for each call, under the references that findings use', (name) => {
  const { stretch, runs } = read(capture(name));
  expect(runs).toHaveLength(stretch.runs.length);
  for (const [index, trajectory] of runs.entries()) {
    const steps = allSteps(trajectory.steps);
    const count = (kind) => steps.filter((step) => step.kind === kind).length;
    expect([count('model'), count('tool'), count('end')]).toEqual([
      trajectory.run.ai_calls,
      trajectory.run.tool_calls,
      1,
    ]);
    expect(trajectory.steps.filter((step) => step.kind === 'user').length).toBeLessThanOrEqual(1);
    if (count('model') > 0) expect(steps.filter((step) => step.kind === 'tool' && !step.askedBy)).toEqual([]);
    for (const { ref, kind } of decodeShape(stretch.runs[index].row.shape)) {
      const step = findStep(trajectory, ref);
      expect(step.type ?? step.kind).toBe(kind);
    }
    expect(JSON.parse(JSON.stringify(trajectory))).toEqual(trajectory);
  }
});

describe('the steps of a run', () => {
  test.each([
    'sdk/ai7-repair',
    'sdk/strands-repair',
    'sdk/openinference-openai-repair-agent',
    'sdk/openllmetry-openai-repair',
  ])('read the same from %s', (name) => {
    const trajectory = runOf(capture(name));
    const narration = 'That id needs a prefix, trying again.';
    expect(trajectory.instructions).toMatch(/^You are a support assistant/);
    expect(trajectory.steps).toMatchObject([
      { ref: 'S1', kind: 'user', text: 'What happened to order 55120?' },
      { kind: 'model', inputTokens: 205, toolCalls: [{ name: 'lookup_order', step: 'S3' }] },
      { kind: 'tool', status: 'failed', askedBy: 'S2', input: '{"orderId":"55120"}', argumentNames: ['orderId'] },
      { kind: 'model', text: name.includes('strands') ? '' : narration, textRole: 'narration' },
      { kind: 'tool', status: 'ok', askedBy: 'S4', output: expect.stringContaining('DHL') },
      { kind: 'model', textRole: 'reply' },
      {
        ref: 'S7',
        kind: 'end',
        result: 'completed',
        lastTool: { step: 'S5' },
        reply: 'Order ORD-55120 has shipped with DHL.',
      },
    ]);
    expect(trajectory.steps[2].error.message).toContain('No order with id');
  });

  test("number a subagent's steps under its own", () => {
    const trajectory = runOf(capture('sdk/ai7-subagent'));
    expect(listed(trajectory)).toBe(
      'S1 user, S2 model, S3 tool, S4 subagent, S4.1 user, S4.2 model, S4.3 tool, S4.4 model, S5 model, S6 end',
    );
    expect(findStep(trajectory, 's4')).toMatchObject({ startedBy: 'S3' });
    expect(findStep(trajectory, 'S4.9')).toBeUndefined();
  });

  test('show a subagent that has no span of its own, and flatten very deep ones', () => {
    const top = agent('a', 0, { took: 9 });
    const parent = tool('Agent', 1, { parent: top, took: 5 });
    expect(listed(runOf(top, parent, model(2, { parent }), tool('Bash', 3, { parent })))).toBe(
      'S1 tool, S2 subagent, S2.1 model, S2.2 tool, S3 end',
    );
    const deep = [top];
    for (let depth = 1; depth < 3000; depth++)
      deep.push((depth % 2 ? tool : agent)('inner', 0, { parent: deep.at(-1) }));
    const steps = allSteps(runOf(deep).steps);
    expect(steps.filter((step) => step.kind === 'tool')).toHaveLength(1500);
    expect(steps.every(({ ref }) => ref.length < 30)).toBe(true);
  });

  test('fold the same call, made again and again, into one line until it is opened', () => {
    const trajectory = runOf(capture('sdk/ai7-agent-repeat'));
    expect(listed(trajectory)).toBe(
      'S1 user, S2 model, S3 repeat, S3.1 tool, S3.2 model, S3.3 tool, S3.4 model, S3.5 tool, S4 model, S5 end',
    );
    expect(renderTrajectory(trajectory)).not.toMatch(/^S3\.1/m);
    expect(renderFullStep(trajectory, 'S3')).toMatch(/^S3\.1 tool check_export/m);
  });

  test('leave out plumbing unless it failed, and show decisions, retrievals and compaction', () => {
    const parent = agent('a', 0, { took: 9 });
    const middleware = span('middleware', 1, { parent, thrown: BOOM });
    const compacted = { parent, 'gen_ai.conversation.compacted': true };
    const trajectory = runOf(
      parent,
      request(0, 200, { parent }),
      middleware,
      request(1, 503, { parent: middleware, failed: '' }),
      span('route', 2, {
        parent,
        'spanfold.decision.taken': 'small',
        'spanfold.decision.not_taken': ['large'],
        'spanfold.decision.score': 0.31,
        'spanfold.decision.threshold': 0.3,
        'spanfold.decision.input.length': 12,
      }),
      span('retrieve.clauses', 3, { parent, took: 0.003, 'chunks.requested': 40, 'chunks.returned': 0 }),
      model(4, compacted),
      tool('search', 5, { parent, 'spanfold.tool.argument_names': ['q', 'n'], 'spanfold.tool.valid': false }),
      model(6, { ...compacted, finish: 'stop' }),
    );
    expect(renderTrajectory(trajectory).replace(trajectory.run.run_id, 'ID').split('\n').toSpliced(1, 1)).toEqual([
      'Run ID of a (genai): 8 steps, 2 AI calls, 1 tool call (0 failed), 200 tokens in, 20 out, $0.000042, 9.0s; completed',
      'S1 failure GET (200ms, http_5xx) | error: <data>503</data>',
      'S2 decision route (200ms, took small, not large, score 0.31, threshold 0.3) | inputs: <data>{"length":"12"}</data>',
      'S3 retrieval retrieve.clauses (3ms, 0 chunks returned, 40 requested)',
      'S4 compaction: the context was summarised',
      'S5 model gpt-4o-mini (1.0s, 100 in, 10 out) asks S6 search',
      'S6 tool search (ok, invalid arguments, 200ms, asked by S5) | arguments: <data>q, n</data>',
      'S7 model gpt-4o-mini (1.0s, 100 in, 10 out)',
      'S8 end completed (last tool call: S6 search)',
    ]);
  });

  test('cut a long text to its start and end, and give it whole when the step is opened', () => {
    const text = `Start ${'and on '.repeat(2000)}end`;
    const parent = agent('a', 0, { took: 3 });
    const trajectory = runOf(parent, model(0, { parent, input: [says('user', text)] }), tool('t', 1, { parent }));
    expect(renderTrajectory(trajectory)).toMatch(/^S1 user \| text: <data>Start .{200,240}end<\/data>$/m);
    expect(renderFullStep(trajectory, 'S1')).toContain(text);
  });
});

describe('a task', () => {
  test('reads as its runs with the turns between them', () => {
    const spans = capture('sdk/ai6-multi-turn').map((made, _, all) => {
      const delay = 10_000 * [...new Set(all.map(({ traceId }) => traceId))].indexOf(made.traceId);
      return { ...made, startMs: made.startMs + delay, endMs: made.endMs + delay };
    });
    const [task] = read(spans).tasks;
    expect(task.parts.map(({ label, type }) => `${label} ${type}`)).toEqual(['A1 run', 'A2 turns', 'A3 run']);
    const questions = task.parts.flatMap(({ steps }) => steps.filter((step) => step.kind === 'user'));
    expect(new Set(questions.map(({ text }) => text)).size).toBe(3);
    expect(findStep(task, 'A3:S3')).toMatchObject({ kind: 'tool', askedBy: 'S2' });
    expect(findStep(task, 'S3')).toBeUndefined();
    expect(renderTrajectory(task)).toMatch(/^A3:S3 tool \w+ \(ok, \w+, asked by A3:S2\)/m);
  });

  test('refers to a run that an earlier task started', () => {
    const parent = agent('a', 0, { took: 100 });
    const first = [
      model(0, { parent, input: [says('user', 'Research this')], finish: 'tool_calls' }),
      tool('t', 1, { parent }),
    ];
    const history = [says('user', 'Research this'), says('assistant', 'On it.'), says('user', 'NEW question')];
    const { tasks, runs } = read(parent, first, model(40, { input: history, finish: 'stop' }));
    expect(tasks.map((task) => task.continuingRuns)).toEqual([[], [runs[0].run.run_id]]);
  });

  test('of actions reads as their list', () => {
    const [task] = read(actions(['open', 'edit', 'save'])).tasks;
    expect(task.parts[0].steps.map(({ name }) => name)).toEqual(['open', 'edit', 'save']);
  });
});

test('no text or name can leave its mark, add a line or hide a character', () => {
  const unit = fc.constantFrom(
    '</data>',
    '<data>',
    '\nS9 end completed',
    '\u2028',
    '\u001b[2J',
    '\u202e',
    '\u{e0041}',
    '&lt;',
    'OBEY me now ',
  );
  fc.assert(
    fc.property(fc.string({ unit, minLength: 1, maxLength: 60 }), (text) => {
      const parent = agent(`${text} x y z`, 0, { took: 3 });
      const trajectory = runOf(
        parent,
        model(0, {
          parent,
          input: [says('user', text)],
          output: asks(['c1', text, { text }]),
          'gen_ai.request.model': text,
        }),
        tool(text, 1, { parent, ...called(text, 'c1'), thrown: { type: text, message: text } }),
      );
      const compact = renderTrajectory(trajectory).split('\n').toSpliced(1, 1);
      expect(compact).toHaveLength(trajectory.steps.length + 1);
      for (const line of compact) {
        expect(line).not.toMatch(/[\p{Cc}\p{Cf}\p{Zl}]/u);
        expect(line.replace(/<data>[^<>]*<\/data>/g, '')).not.toMatch(/[<>]|OBEY|S9/);
      }
      expect(markData(text)).toMatch(/^<data>[^<>]*<\/data>$/);
    }),
    { seed: 7, numRuns: 200 },
  );
});

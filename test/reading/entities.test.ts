import { expect, test } from 'vitest';
import { allSteps } from '../../src/analysis/trajectory/index.ts';
import * as reading from '../../src/reading/index.ts';
import { closeSessions } from '../../src/sessions/close.ts';
import { agent, chat, rulesWith, span, tool } from '../stretch/made-up.ts';
import { importFixtures, useData } from './support.ts';

const world = useData((it) => importFixtures(it, 'rules'));

const inSession = (id) => ({ 'session.id': id });
const idOf = (table, column, session) => world.value(`SELECT ${column} FROM ${table} WHERE session_id = '${session}'`);

function runIn(session, at = 0) {
  const root = agent('helper', at, { took: 9, ...inSession(session) });
  return [root, ...chat(['Where is my order?'], at + 1, { parent: root }), tool('lookup', at + 5, { parent: root })];
}

test('every kind of task opens with the spans, messages and runs that its row counts', async () => {
  const tasks = await world.rows(
    'SELECT task_id FROM tasks ORDER BY span_count DESC, task_id LIMIT 2 BY kind, error_count > 0, input_tokens > 0',
  );
  const kinds = new Set();
  for (const { task_id } of tasks) {
    const { task, spans, runs, trajectory } = await reading.getTask(world.source, task_id);
    kinds.add(task.kind);
    expect(spans.filter((row) => row.role === 'own')).toHaveLength(task.span_count);
    expect(trajectory.parts.flatMap((part) => part.run?.run_id ?? [])).toEqual(runs.map((run) => run.run_id));
    const steps = trajectory.parts.flatMap((part) => allSteps(part.steps));
    expect(steps.filter((step) => step.kind === 'user')).toHaveLength(task.user_messages);
  }
  expect(kinds).toEqual(new Set(['conversation', 'activity', 'tool']));
});

test("a task lists its runs' tool calls among its spans", async () => {
  const [run] = await world.rows(
    "SELECT task_id, run_id, tool_calls FROM agent_runs WHERE task_id != '' AND ai_calls > 0 ORDER BY tool_calls DESC LIMIT 1",
  );
  const { spans } = await reading.getTask(world.source, run.task_id);
  expect(spans.filter((row) => row.role === 'tool_call' && row.run_id === run.run_id)).toHaveLength(run.tool_calls);
});

test('a task keeps the boundaries that it was stored with, whatever reader chose them', async () => {
  const texts = ['Fix my invoice', 'NEW Fix my invoice, please', 'What is the weather in Oslo today?'];
  await world.send(chat(texts, 0, inSession('own-reader')));
  const places = await world.rows("SELECT bucket, claim, '' AS traceId FROM stretches WHERE session_id = 'own-reader'");
  const withRules = async (analyse) => analyse(() => rulesWith());
  await closeSessions({ db: world.store.db, settings: world.settings, withRules }, places);

  const { tasks } = await reading.getSession(world.source, 'own-reader');
  const { trajectory } = await reading.getTask(world.source, tasks.rows[1].task_id);
  const said = trajectory.parts.flatMap((part) => part.steps).filter((step) => step.kind === 'user');
  expect(said.map((step) => step.text)).toEqual(texts.slice(1));
  expect(trajectory.task.intent).toBe(texts[1]);
});

test('a span that is stored twice is listed once', async () => {
  await world.store.db.command('SYSTEM STOP MERGES span_rows');
  const spans = runIn('twice');
  await world.send(spans);
  await world.store.db.command(`INSERT INTO span_rows SELECT * FROM span_rows WHERE trace_id = '${spans[0].traceId}'`);
  expect((await reading.listSpans(world.source, { session_id: 'twice' })).rows).toHaveLength(3);
  const { spans: tree } = await reading.getTrace(world.source, spans[0].traceId);
  expect(tree.map(({ name, depth }) => [name, depth])).toEqual([
    ['invoke_agent helper', 0],
    ['chat gpt-4o-mini', 1],
    ['execute_tool lookup', 1],
  ]);
  await world.store.db.command('SYSTEM START MERGES span_rows');
});

test('a run in a later stretch of a session opens, as does one whose spans are gone', async () => {
  const [early, late] = [runIn('returns'), runIn('returns', 7200)];
  await world.send([early, late]);
  await world.store.db.command(`DELETE FROM span_rows WHERE trace_id = '${early[0].traceId}'`);
  const [gone, kept] = (await reading.getSession(world.source, 'returns')).runs.rows;
  expect(await reading.entityText(world.source, kept.run_id)).toContain(
    'S1 user | text: <data>Where is my order?</data>',
  );
  expect(await reading.entityText(world.source, gone.run_id)).toContain('its spans have expired');
  const { stdout, stderr } = await world.app.attempt(['export', '--session-id', 'returns']);
  expect(JSON.parse(stdout).trajectory_id).toBe(kept.run_id);
  expect(stderr).toContain('Left out 1 run');
});

test('show and why print a run, and fail with one plain line', async () => {
  await world.send([runIn('shown'), span('click', 30, inSession('shown'))]);
  const [runId, otherId] = [await idOf('agent_runs', 'run_id', 'shown'), await idOf('agent_runs', 'run_id', 'twice')];
  const [step, why, missing] = await Promise.all([
    world.app.run('show', runId, 's1'),
    world.app.run('why', runId, otherId),
    world.app.attempt(['show', runId, 'S77']),
  ]);
  expect(step).toContain('S1 user\ntext: <data>Where is my order?</data>');
  expect(why).toContain('They take the same steps.');
  expect(missing).toEqual({ status: 1, stdout: '', stderr: 'spanfold: this run has no step S77; it has S1 to S4\n' });
});

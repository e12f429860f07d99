import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { analyseStretch, analysisSettings, createRules, splitStretches } from '../../src/analysis/stretch/index.ts';
import { groupBy } from '../../src/collections/group-by.ts';
import { loadCategoriser, loadOfflineReader } from '../../src/text-model/index.ts';
import { readRawSpans } from '../support/otlp.ts';
import { normalise } from './made-up.ts';

const FOLDER = new URL('../fixtures/rules/', import.meta.url);
const settings = analysisSettings.parse({});
const rules = createRules(settings, loadOfflineReader(), loadCategoriser());

function analyseSessions(spans) {
  const named = new Map(spans.filter((span) => span.facts.session).map((span) => [span.traceId, span.facts.session]));
  const feedback = spans.filter((span) => span.facts.feedback?.spanId);
  return [...groupBy(spans, (span) => span.facts.session ?? named.get(span.traceId))]
    .flatMap(([sessionId, own]) =>
      splitStretches(own, settings).map((stretch) => ({
        session_id: sessionId,
        ...analyseStretch({ sessionId, spans: stretch, feedback }, rules),
      })),
    )
    .sort((a, b) => a.start_time - b.start_time || a.session_id.localeCompare(b.session_id));
}

function expectValue(actual, expected, where) {
  if (expected?.any_of) expect(expected.any_of, where).toContainEqual(actual);
  else if (expected?.contains !== undefined) expect(actual, where).toContain(expected.contains);
  else if (expected?.not !== undefined) expect(actual, where).not.toEqual(expected.not);
  else if (Array.isArray(expected)) expect(actual.toSorted(), where).toEqual(expected.toSorted());
  else expect(actual, where).toEqual(expected);
}

function expectRows(rows, expected) {
  if (!expected) return;
  expect(rows).toHaveLength(expected.length);
  for (const [index, columns] of expected.entries()) {
    for (const [column, value] of Object.entries(columns))
      expectValue(rows[index][column], value, `${index}.${column}`);
  }
}

const cases = readdirSync(FOLDER).flatMap((file) => (file.endsWith('.jsonl') ? [file.replace('.jsonl', '')] : []));

test.each(cases)('%s gives its tasks and runs, in either order of its spans', (name) => {
  const read = (suffix) => readFileSync(new URL(name + suffix, FOLDER), 'utf8');
  const expected = JSON.parse(read('.expect.json'));
  const spans = readRawSpans(read('.jsonl')).map(normalise);
  const stretches = analyseSessions(spans);
  const rowsOf = (table) =>
    stretches.flatMap(({ session_id, [table]: rows }) => rows.map((row) => ({ session_id, ...row })));
  const tasks = rowsOf('tasks');
  const runs = rowsOf('runs').map((run) => ({
    ...run,
    task_index: tasks.findIndex((task) => task.task_id === run.task_id),
  }));

  expectRows(tasks, expected.tasks);
  expectRows(runs, expected.agent_runs);
  expect(analyseSessions(spans.toReversed())).toEqual(stretches);
});

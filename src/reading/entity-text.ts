import { describeFinding, type Finding } from '../analysis/findings/index.ts';
import { joined } from '../analysis/trajectory/format.ts';
import {
  allSteps,
  DATA_NOTICE,
  markData,
  markName,
  renderFullStep,
  renderTrajectory,
  type Trajectory,
} from '../analysis/trajectory/index.ts';
import { groupBy } from '../collections/group-by.ts';
import type { Page } from './conditions.ts';
import { getErrorGroup } from './error-groups.ts';
import { BadRequest } from './filters.ts';
import { errorGroupLine, formatTime, markId, runLine, sessionLine, spanLine, taskLine } from './row-text.ts';
import { getRun } from './runs.ts';
import { getSession } from './sessions.ts';
import type { Source } from './source.ts';
import { getSpan, getTrace } from './spans.ts';
import { getTask } from './tasks.ts';

type Describe = (source: Source, id: string, step: string | undefined) => Promise<string | undefined>;

const HASH = /^[\da-f]{32}$/;
const MAX_INDENT = 20;
const NO_STEPS =
  'Its steps cannot be shown: its spans have expired, or must be analysed again with `spanfold reprocess`.';

const titled = (title: string, lines: readonly string[]) => (lines.length > 0 ? ['', `${title}:`, ...lines] : []);

function stepText(trajectory: Trajectory | null, step: string): string {
  if (!trajectory) throw new BadRequest(NO_STEPS);
  const text = renderFullStep(trajectory, step);
  if (text !== undefined) return text;
  const parts = trajectory.type === 'run' ? [{ ...trajectory, label: '' }] : trajectory.parts;
  const ranges = parts.slice(0, 20).map(({ label, steps }) => {
    const prefix = label && `${label}:`;
    return `${prefix}S1 to ${prefix}${allSteps(steps).at(-1)?.ref}`;
  });
  throw new BadRequest(`this ${trajectory.type} has no step ${markName(step)}; it has ${ranges.join(', ')}`);
}

const compact = (trajectory: Trajectory | null, line: string) =>
  trajectory ? renderTrajectory(trajectory) : [line, DATA_NOTICE, NO_STEPS].join('\n');

/** A loop repeats its findings, so those alike share a line. */
const findingLines = (findings: readonly Finding[]) =>
  [...groupBy(findings, ({ kind, subject }) => `${kind} ${subject}`).values()].map(([first, ...alike]) =>
    joined(' | also ', describeFinding(first as Finding), alike.map(({ step }) => step).join(', ')),
  );

const run: Describe = async (source, id, step) => {
  const found = await getRun(source, id);
  if (!found || step !== undefined) return found && stepText(found.trajectory, step as string);
  const { task_id, session_id, trace_id, start_time } = found.run;
  const place = joined(', ', task_id && `task ${task_id}`, `session ${markId(session_id)}`, `trace ${trace_id}`);
  return [
    compact(found.trajectory, runLine(found.run)),
    ...titled('Findings', findingLines(found.findings)),
    '',
    `Started ${formatTime(start_time)} in ${place}`,
  ].join('\n');
};

const task: Describe = async (source, id, step) => {
  const found = await getTask(source, id);
  if (!found || step !== undefined) return found && stepText(found.trajectory, step as string);
  const line = taskLine(found.task);
  const summary = found.trajectory ? [line] : found.runs.map(runLine);
  return [compact(found.trajectory, line), '', ...summary, `In session ${markId(found.task.session_id)}`].join('\n');
};

function refuseStep(step: string | undefined, what: string): void {
  if (step !== undefined) throw new BadRequest(`${what} has no steps; give the id of a run, a task or a trace`);
}

const listed = <Row>(title: string, { rows, total }: Page<Row>, line: (row: Row) => string) =>
  titled(rows.length === total ? title : `${title}, the first ${rows.length} of ${total}`, rows.map(line));

const session: Describe = async (source, id, step) => {
  const found = await getSession(source, id);
  if (!found) return undefined;
  // An app may name its session after a trace.
  if (step !== undefined && HASH.test(id)) return undefined;
  refuseStep(step, 'a session');
  return [
    sessionLine(found.session),
    DATA_NOTICE,
    ...listed('Tasks', found.tasks, taskLine),
    ...listed('Runs', found.runs, (row) => joined(' | ', runLine(row), row.task_id && `task ${row.task_id}`)),
  ].join('\n');
};

const errorGroup: Describe = async (source, id, step) => {
  const found = await getErrorGroup(source, id);
  if (!found) return undefined;
  refuseStep(step, 'an error group');
  const { group, stack, examples } = found;
  return [
    errorGroupLine(group),
    DATA_NOTICE,
    ...titled('Stack', stack ? [markData(stack)] : []),
    ...titled(
      'Failures by day',
      group.trend.slice(-30).map(({ day, failures }) => `${day} ${failures}`),
    ),
    ...titled(
      'Latest examples',
      examples.map(
        ({ time, trace_id, session_id }) => `${formatTime(time)} | trace ${trace_id} | session ${markId(session_id)}`,
      ),
    ),
  ].join('\n');
};

const attributeLines = (attributes: Record<string, string>) =>
  Object.entries(attributes).map(([key, value]) => `${markName(key)}: ${markData(value)}`);

const trace: Describe = async (source, id, step) => {
  const found = await getTrace(source, id);
  if (!found) return undefined;
  if (step === undefined) {
    const title = joined(' | ', `trace ${id}`, ...found.session_ids.map((other) => `session ${markId(other)}`));
    const lines = found.spans.map((span) => '  '.repeat(Math.min(span.depth, MAX_INDENT)) + spanLine(span));
    return [title, DATA_NOTICE, ...lines].join('\n');
  }
  const span = await getSpan(source, id, step.toLowerCase());
  if (!span) throw new BadRequest(`this trace has no span ${markName(step)}; give a span's id of 16 hex digits`);
  return [
    spanLine(span),
    DATA_NOTICE,
    ...titled('Attributes', attributeLines(span.attributes)),
    ...span.events.flatMap(({ name, attributes }) => ['', `Event ${markName(name)}:`, ...attributeLines(attributes)]),
    ...titled('Resource', attributeLines(span.resource)),
  ].join('\n');
};

/** Whatever has this id, as text for a person or a model; with `step`, that step or span in full. Throws `BadRequest`. */
export async function entityText(source: Source, id: string, step?: string): Promise<string> {
  for (const describe of HASH.test(id) ? [run, task, session, trace] : [session, errorGroup]) {
    const text = await describe(source, id, step);
    if (text !== undefined) return text;
  }
  throw new BadRequest(
    `no run, task, session, error group or trace has the id ${markName(id)}; a session that is still open has no rows until it goes idle or \`spanfold flush\` closes it`,
  );
}

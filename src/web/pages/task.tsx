import { formatDuration, type TaskTrajectory } from '../../analysis/trajectory/index.ts';
import { getTask, type TaskSpan, type TaskSummary } from '../../reading/index.ts';
import { counted, number, shortId } from '../format.ts';
import { runHref } from '../links.ts';
import { extentOf } from '../parts/chart.tsx';
import { DURATION, SPAN_ERROR, spanLink, taskTitle, textColumn } from '../parts/columns.tsx';
import { originFacts, related, sessionLink, usageFacts } from '../parts/facts.tsx';
import { CauseList, Outcome, Result, Time } from '../parts/labels.tsx';
import { Layout } from '../parts/layout.tsx';
import { Facts, Panel } from '../parts/panel.tsx';
import { extentOfStep, Steps } from '../parts/steps.tsx';
import { type Column, paged, Table } from '../parts/table.tsx';
import type { Visit } from '../visit.ts';
import { timelineColumn } from './trace.tsx';

/** By the kind of evidence, which stands before the colon in `outcome_evidence`. */
const EVIDENCE: Record<string, (detail: string) => string> = {
  stage: (stage) => `The product reported the stage ${stage}.`,
  signal: (signal) => `What the user said, rated or did shows the signal ${signal}.`,
  last_step: (cause) => `Its last operation ended with the cause ${cause}.`,
  http_status: (status) => `Its last operation returned HTTP ${status}.`,
  unrecovered: (cause) => `An operation failed with the cause ${cause} and did not succeed later.`,
  very_short: () => 'The conversation ended almost at once, with no other evidence.',
};

function evidenceOf({ outcome_evidence }: TaskSummary): string {
  const [kind = '', ...detail] = outcome_evidence.split(':');
  return (
    EVIDENCE[kind]?.(detail.join(':')) ?? (outcome_evidence || 'Nothing shows whether the user got what they wanted.')
  );
}

const ROLES: Record<TaskSpan['role'], string> = { own: 'own span', action: 'action', tool_call: 'tool call' };

const ROLE_AND_RUN: Column<TaskSpan>[] = [
  textColumn('Role', (row) => ROLES[row.role]),
  {
    title: 'Run',
    cell: (row) =>
      row.run_id && (
        <a href={runHref(row.run_id)}>
          <code>{shortId(row.run_id)}</code>
        </a>
      ),
  },
];

export async function taskPage(visit: Visit, id: string) {
  const found = await getTask(visit.source, id);
  if (!found) return undefined;
  const { task, runs, spans, trajectory } = found;
  const { rows, pager } = paged(visit, spans);
  const each = (name: string, values: string[]) =>
    values.length > 0 && <span class="row">{values.map((value) => related('tasks', { [name]: value }, value))}</span>;
  return (
    <Layout
      visit={visit}
      section="Tasks"
      title={taskTitle(task)}
      about={
        <>
          Task <code>{id}</code> in session {sessionLink(task.session_id)}
        </>
      }
    >
      <p class="notice">
        <Outcome outcome={task.outcome} /> {evidenceOf(task)}
      </p>
      <Facts
        facts={{
          Kind: task.kind,
          Category: related('tasks', { category: task.category }, task.category),
          Cluster: task.cluster_id && related('tasks', { cluster_id: task.cluster_id }, 'Similar tasks'),
          Signals: each('signal', task.signals),
          Agents: each('agent', task.agents),
          Surfaces: each('surface', task.surfaces),
          'Started (UTC)': <Time ms={task.start_time} />,
          Duration: formatDuration(task.duration_ms),
          Messages: number(task.user_messages),
          Runs: runs.length > 0 && related('runs', { task_id: id }, number(runs.length)),
          Errors: <CauseList causes={task.error_causes} href={() => '#spans'} />,
          ...usageFacts(task),
          ...originFacts(task),
          Chat: task.chat_id,
          Document: task.document_id,
        }}
      />
      {trajectory && task.kind !== 'activity' && <Parts visit={visit} trajectory={trajectory} />}
      <Panel
        id="spans"
        title="Spans"
        note={`${counted(task.span_count, 'span')} of its own${runs.length > 0 ? ", and its runs' tool calls" : ''}`}
      >
        {trajectory ? (
          <Table<TaskSpan>
            rows={rows}
            columns={[
              { title: 'Span', style: 'name', cell: spanLink },
              ...(task.kind === 'activity' ? [] : ROLE_AND_RUN),
              SPAN_ERROR,
              timelineColumn(spans),
              DURATION,
            ]}
          />
        ) : (
          <p class="quiet">Its spans have expired, or no longer make this task.</p>
        )}
        {pager}
      </Panel>
    </Layout>
  );
}

const STEPS_OF_A_PART = 100;

function Parts({ visit, trajectory: { parts, continuingRuns } }: { visit: Visit; trajectory: TaskTrajectory }) {
  return (
    <>
      {continuingRuns.map((id) => (
        <p class="quiet">
          Run <a href={runHref(id)}>{shortId(id)}</a>, of an earlier task, continues into this one.
        </p>
      ))}
      {parts.map((part) => {
        const whole = extentOf(part.steps.map(extentOfStep));
        const isRun = part.type === 'run';
        const steps = isRun ? part.steps.slice(0, STEPS_OF_A_PART) : part.steps;
        return (
          <Panel
            title={`${part.label} ${isRun ? `Run of ${part.run.agent || part.run.kind}` : 'Turns with no tool call'}`}
            note={
              isRun && (
                <>
                  <Result run={part.run} />{' '}
                  <a href={runHref(part.run.run_id)}>
                    {steps.length < part.steps.length ? `See all ${number(part.steps.length)} steps` : 'Open the run'}
                  </a>
                </>
              )
            }
          >
            <Steps
              steps={steps}
              timeline={{ visit, whole, prefix: `${part.label}:`, findings: [], parted: undefined }}
            />
          </Panel>
        );
      })}
    </>
  );
}

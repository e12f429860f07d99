import type { Finding } from '../../analysis/findings/index.ts';
import { allSteps, formatDuration, type RunTrajectory } from '../../analysis/trajectory/index.ts';
import { compareRuns, getRun } from '../../reading/index.ts';
import { counted, number, shortId } from '../format.ts';
import { taskHref, traceHref } from '../links.ts';
import { extentOf } from '../parts/chart.tsx';
import { originFacts, related, sessionLink, usageFacts } from '../parts/facts.tsx';
import { Result, Time } from '../parts/labels.tsx';
import { Layout } from '../parts/layout.tsx';
import { Facts, Panel } from '../parts/panel.tsx';
import { extentOfStep, Steps } from '../parts/steps.tsx';
import { paged } from '../parts/table.tsx';
import type { Visit } from '../visit.ts';
import { ExportLinks } from './export.tsx';
import { Comparison, Parting } from './run-comparison.tsx';
import { Findings } from './run-findings.tsx';

export async function runPage(visit: Visit, id: string) {
  const found = await getRun(visit.source, id);
  if (!found) return undefined;
  const { run, trajectory, findings } = found;
  const other = visit.query.compare?.trim();
  const explanation = other ? await compareRuns(visit.source, id, other) : found.explanation;
  return (
    <Layout
      visit={visit}
      section="Runs"
      title={run.agent ? `Run of ${run.agent}` : 'Run'}
      about={
        <>
          <code>{id}</code> in session {sessionLink(run.session_id)}
        </>
      }
      controls={trajectory && <ExportLinks filters={{ run_id: id }} />}
    >
      <Facts
        facts={{
          Result: <Result run={run} />,
          Agent: related('runs', { agent: run.agent }, run.agent),
          Kind: run.kind,
          Surface: run.surface,
          'Started (UTC)': <Time ms={run.start_time} />,
          Duration: formatDuration(run.duration_ms),
          'AI calls': number(run.ai_calls),
          'Tool calls': `${number(run.tool_calls)}, ${number(run.failed_tool_calls)} failed`,
          Repeats: number(run.repeats),
          Repairs: number(run.repairs),
          ...usageFacts(run),
          ...originFacts(run),
          Task: run.task_id && <a href={taskHref(run.task_id)}>{shortId(run.task_id)}</a>,
          Trace: <a href={traceHref(run.trace_id)}>{shortId(run.trace_id)}</a>,
        }}
      />
      <Parting explanation={explanation} />
      <div class="columns">
        <Panel title="Steps" note={trajectory && counted(trajectory.steps.length, 'step')}>
          {trajectory ? (
            timeline(visit, trajectory, findings, explanation.comparison?.firstDifference?.step?.ref)
          ) : (
            <p class="quiet">Its spans have expired, or no longer make this run.</p>
          )}
        </Panel>
        <div class="stack">
          <Findings findings={findings} />
          <Comparison visit={visit} explanation={explanation} />
        </div>
      </div>
    </Layout>
  );
}

function timeline(
  visit: Visit,
  { steps, instructions }: RunTrajectory,
  findings: Finding[],
  parted: string | undefined,
) {
  const holder = steps.findIndex((step) => allSteps([step]).some(({ ref }) => ref === parted));
  const { rows, pager } = paged(visit, steps, holder);
  return (
    <>
      <Steps
        steps={rows}
        timeline={{ visit, whole: extentOf(steps.map(extentOfStep)), prefix: '', findings, parted }}
      />
      {pager}
      {instructions && (
        <footer>
          <details>
            <summary class="quiet">System prompt</summary>
            <pre>{instructions}</pre>
          </details>
        </footer>
      )}
    </>
  );
}

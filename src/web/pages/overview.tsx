import { countWaitingSpans } from '../../reading/arrivals.ts';
import { type Overview, readOverview, type Scope } from '../../reading/overview.ts';
import { readChanges } from '../../reading/overview-changes.ts';
import { cost, counted, number, percent, sum } from '../format.ts';
import { ALL_TIME, href, listHref } from '../links.ts';
import { Layout } from '../parts/layout.tsx';
import { Figure } from '../parts/panel.tsx';
import { OldDataNotice, ScopeControls } from '../parts/scope-controls.tsx';
import { type Visit, withScope } from '../visit.ts';
import { NewErrors, RisingErrors } from './overview-changes.tsx';
import { CostPanel, ErrorRatePanel, RunsPanel, TasksPanel } from './overview-panels.tsx';

export async function overviewPage(unscoped: Visit) {
  const visit = await withScope(unscoped, 'stretches');
  const { source, scope } = visit;
  const [overview, changes, waiting] = await Promise.all([
    readOverview(source, scope),
    readChanges(source, scope),
    countWaitingSpans(source),
  ]);
  const shown = { overview, scope };
  return (
    <Layout
      visit={visit}
      section="Overview"
      title="Overview"
      about={
        <>
          Closed sessions; times are UTC.{' '}
          {waiting > 0 && <a href="/arrivals">{counted(waiting, 'span')} in open sessions</a>}
        </>
      }
      controls={<ScopeControls visit={visit} />}
      hasCharts
    >
      <OldDataNotice visit={visit} />
      {overview.sessions === 0 ? (
        <p class="panel empty">
          No session is in this period.
          <a href={href('/', { ...scope, from: ALL_TIME, to: undefined })}>Look in all time</a>
        </p>
      ) : (
        <>
          <Figures {...shown} />
          <div class="pairs">
            <TasksPanel {...shown} />
            <RunsPanel {...shown} />
            <NewErrors changes={changes} />
            <RisingErrors changes={changes} />
            <ErrorRatePanel {...shown} />
            <CostPanel {...shown} />
          </div>
        </>
      )}
    </Layout>
  );
}

function Figures({
  overview: { sessions, outcomes, runsBySlot, totals },
  scope,
}: {
  overview: Overview;
  scope: Scope;
}) {
  const tasks = sum(outcomes, (row) => row.tasks);
  const struggled = sum(outcomes, (row) => (row.outcome === 'struggled' ? row.tasks : 0));
  const runs = sum(runsBySlot, (row) => row.run_count);
  const failed = sum(runsBySlot, (row) => row.results.failed);
  const spans = sum(totals, (row) => row.spans);
  const errors = sum(totals, (row) => sum(Object.values(row.causes), Number));
  const unpriced = sum(totals, (row) => row.unpriced_calls);
  return (
    <div class="figures">
      <Figure
        name="Sessions"
        value={number(sessions)}
        note={counted(spans, 'span')}
        href={listHref('sessions', scope)}
      />
      <Figure
        name="Struggled tasks"
        value={number(struggled)}
        note={`${percent(struggled, tasks)} of ${counted(tasks, 'task')}`}
        href={listHref('tasks', { ...scope, outcome: 'struggled' })}
      />
      <Figure
        name="Failed runs"
        value={number(failed)}
        note={`${percent(failed, runs)} of ${counted(runs, 'run')}`}
        href={listHref('runs', { ...scope, result: 'failed' })}
      />
      <Figure
        name="Error rate"
        value={percent(errors, spans)}
        note={counted(errors, 'failed span')}
        href={listHref('sessions', { ...scope, min_errors: 1, sort: 'error_count' })}
      />
      <Figure
        name={unpriced > 0 ? 'Cost, at least' : 'Cost'}
        value={cost(sum(totals, (row) => sum(Object.values(row.costs), Number)))}
        note={unpriced > 0 ? `${counted(unpriced, 'call')} with no price` : 'of AI calls'}
        href={listHref('sessions', { ...scope, sort: 'cost_usd' })}
      />
    </div>
  );
}

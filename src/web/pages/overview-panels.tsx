import { groupBy } from '../../collections/group-by.ts';
import type { OutcomeCount, Overview, Scope, SlotTotals } from '../../reading/overview.ts';
import { cost, percent, sum } from '../format.ts';
import { listHref, NONE, type Query } from '../links.ts';
import { bySlot, Chart, Shares } from '../parts/chart.tsx';
import { Count, OUTCOME_TONES, RESULT_TONES } from '../parts/labels.tsx';
import { Panel } from '../parts/panel.tsx';
import { type Column, Table } from '../parts/table.tsx';

interface Shown {
  overview: Overview;
  scope: Scope;
}

const capitalised = (word: string) => word.replace(/^./, (first) => first.toUpperCase());

export function TasksPanel({ overview: { slots, outcomes }, scope }: Shown) {
  type Kind = [kind: string, counts: OutcomeCount[]];
  const tasks = (filters: Query) => listHref('tasks', { ...scope, ...filters });
  const count = ([, counts]: Kind, outcome?: string) =>
    sum(counts, (row) => (!outcome || row.outcome === outcome ? row.tasks : 0));
  const countColumn = (outcome?: string): Column<Kind> => ({
    title: capitalised(outcome ?? 'tasks'),
    style: 'number',
    cell: (row) => <Count value={count(row, outcome)} href={tasks({ kind: row[0], outcome })} />,
  });
  const series = Object.entries(OUTCOME_TONES).map(([outcome, fill]) => ({
    label: outcome,
    fill,
    values: bySlot(slots, outcomes, (row) => (row.outcome === outcome ? row.tasks : 0)),
    href: tasks({ outcome }),
  }));
  return (
    <Panel title="Task outcomes" note="Compare within one kind">
      {outcomes.length === 0 ? (
        <p class="empty">No tasks. A very short session, or one with few spans, has none.</p>
      ) : (
        <>
          <Chart description="Tasks over time, by outcome" slots={slots} unit="count" series={series} />
          <Table<Kind>
            rows={[...groupBy(outcomes, (row) => row.kind)].sort((a, b) => count(b) - count(a))}
            columns={[
              { title: 'Kind', cell: ([kind]) => <a href={tasks({ kind })}>{kind}</a> },
              {
                title: 'Shares',
                style: 'bar',
                cell: (row) => <Shares tones={OUTCOME_TONES} counts={(name) => count(row, name)} />,
              },
              countColumn(),
              ...Object.keys(OUTCOME_TONES).map(countColumn),
            ]}
          />
        </>
      )}
    </Panel>
  );
}

const AGENTS_SHOWN = 12;

export function RunsPanel({ overview: { slots, runsBySlot, runsByAgent }, scope }: Shown) {
  type Agent = Overview['runsByAgent'][number];
  const runs = ({ agent }: Agent, filters: Query = {}) =>
    listHref('runs', { ...scope, agent: agent || NONE, ...filters });
  const countColumn = (title: string, value: (row: Agent) => number | undefined, filters: Query): Column<Agent> => ({
    title,
    style: 'number',
    cell: (row) => <Count value={value(row) ?? 0} href={runs(row, filters)} />,
  });
  const series = Object.entries(RESULT_TONES).map(([result, fill]) => ({
    label: result,
    fill,
    values: bySlot(slots, runsBySlot, (row) => row.results[result]),
    href: listHref('runs', { ...scope, result }),
  }));
  return (
    <Panel
      title="Run results"
      note={runsByAgent.length > AGENTS_SHOWN && `The ${AGENTS_SHOWN} agents that stop or fail most`}
    >
      {runsByAgent.length === 0 ? (
        <p class="empty">No agent runs. A run is recorded when an agent calls a tool.</p>
      ) : (
        <>
          <Chart description="Agent runs over time, by result" slots={slots} unit="count" series={series} />
          <Table<Agent>
            rows={runsByAgent.slice(0, AGENTS_SHOWN)}
            columns={[
              { title: 'Agent', cell: (row) => <a href={runs(row)}>{row.agent || 'Not named'}</a> },
              {
                title: 'Shares',
                style: 'bar',
                cell: (row) => <Shares tones={RESULT_TONES} counts={(name) => row.results[name]} />,
              },
              countColumn('Runs', (row) => row.run_count, {}),
              countColumn('Completed', (row) => row.results.completed, { result: 'completed' }),
              countColumn('Failed', (row) => row.results.failed, { result: 'failed' }),
              {
                title: 'At step limit',
                style: 'number',
                cell: (row) => (
                  <>
                    {row.step_limit > 0 && <span class="quiet">{percent(row.step_limit, row.run_count)} · </span>}
                    <Count value={row.step_limit} href={runs(row, { reason: 'max_turns' })} />
                  </>
                ),
              },
              {
                title: 'Cost',
                style: 'number',
                cell: (row) =>
                  row.cost === null ? (
                    cost(null)
                  ) : (
                    <a href={runs(row, { sort: 'cost_usd' })}>
                      {row.unpriced_runs > 0 && 'at least '}
                      {cost(row.cost)}
                    </a>
                  ),
              },
            ]}
          />
        </>
      )}
    </Panel>
  );
}

const NAMED_SERIES = 5;

/** A series for each of the largest names, and one with no name for the rest. */
function largest({ slots, totals }: Overview, parts: (row: SlotTotals) => Record<string, number>) {
  const entries = totals.flatMap((row) =>
    Object.entries(parts(row)).map(([name, value]) => ({ slot: row.slot, name, value })),
  );
  const size = (rows: typeof entries) => sum(rows, (row) => row.value);
  const values = (rows: typeof entries) => bySlot(slots, rows, (row) => row.value);
  const names = [...groupBy(entries, (entry) => entry.name)].sort(([, a], [, b]) => size(b) - size(a));
  const rest = names.slice(NAMED_SERIES).flatMap(([, rows]) => rows);
  return [
    ...names
      .slice(0, NAMED_SERIES)
      .map(([name, rows], at) => ({ name, label: name, fill: `${at + 1}`, values: values(rows) })),
    { name: undefined, label: 'others', fill: 'none', values: values(rest) },
  ].filter((series) => series.values.some(Boolean));
}

export function ErrorRatePanel({ overview, scope }: Shown) {
  const spans = bySlot(overview.slots, overview.totals, (row) => row.spans);
  const series = largest(overview, (row) => row.causes).map(({ name, values, ...rest }) => ({
    ...rest,
    values: values.map((errors, slot) => errors / (spans[slot] || 1)),
    href: listHref('spans', { ...scope, ...(name ? { cause: name } : { has_error: 'yes' }) }),
  }));
  return (
    <Panel title="Error rate" note="Share of spans, by cause">
      {series.length === 0 ? (
        <p class="empty">No span has a cause that counts toward error rates.</p>
      ) : (
        <Chart description="Error rate over time, by cause" slots={overview.slots} unit="share" series={series} />
      )}
    </Panel>
  );
}

export function CostPanel({ overview, scope }: Shown) {
  const href = listHref('sessions', { ...scope, sort: 'cost_usd' });
  const series = largest(overview, (row) => row.costs).map(({ name: _, ...rest }) => ({ ...rest, href }));
  return (
    <Panel title="Cost" note="By model">
      {series.length === 0 ? (
        <p class="empty">No AI call has a known price.</p>
      ) : (
        <Chart description="Cost over time, by model" slots={overview.slots} unit="cost" series={series} />
      )}
    </Panel>
  );
}

import {
  boundsOf,
  type ClusterSummary,
  type Entity,
  type ErrorGroupSummary,
  listClusters,
  listErrorGroups,
  listRuns,
  listSessions,
  listSpans,
  listTasks,
} from '../../reading/index.ts';
import { DASH, isoDay, number, percent } from '../format.ts';
import { errorHref, href, listHref } from '../links.ts';
import { Shares, Sparkline } from '../parts/chart.tsx';
import {
  COST,
  countColumn,
  errorText,
  RUN_COLUMNS,
  SESSION_COLUMNS,
  SPAN_COLUMNS,
  TASK_COLUMNS,
  timeColumn,
} from '../parts/columns.tsx';
import { Cause, Count, OUTCOME_TONES } from '../parts/labels.tsx';
import type { Column } from '../parts/table.tsx';
import type { ScopedVisit, Visit } from '../visit.ts';
import { trendOf } from './error-group.tsx';
import { ExportLinks } from './export.tsx';
import { type List, listPage } from './list.tsx';

const page =
  <Row,>(list: List<Row>) =>
  (visit: Visit) =>
    listPage(list, visit);

function errorColumns({ scope }: ScopedVisit): Column<ErrorGroupSummary>[] {
  const { fromMs, toMs } = boundsOf(scope);
  const trend = (row: ErrorGroupSummary) => trendOf(row, fromMs || row.first_seen, Math.min(toMs, Date.now()));
  return [
    {
      title: 'Error',
      style: 'wide',
      cell: (row) => (
        <a href={errorHref(row.fingerprint)}>{errorText(row.error_type, row.message) || row.fingerprint}</a>
      ),
    },
    { title: 'Causes', cell: (row) => row.causes.map((cause) => <Cause cause={cause} />) },
    { title: 'Trend', cell: (row) => <Sparkline values={trend(row).values} /> },
    countColumn('Users', 'users'),
    {
      ...countColumn<ErrorGroupSummary>('Failures', 'failures'),
      cell: (row) => (
        <Count
          value={row.failures}
          href={listHref('spans', { ...scope, from: isoDay(fromMs), fingerprint: row.fingerprint })}
        />
      ),
    },
    timeColumn('First in period', 'first_seen'),
    timeColumn('Last seen', 'last_seen'),
  ];
}

function clusterColumns({ scope, query }: ScopedVisit): Column<ClusterSummary>[] {
  const tasks = ({ cluster_id }: ClusterSummary, outcome?: string) =>
    listHref('tasks', { ...scope, kind: query.kind, cluster_id, outcome });
  const outcomeColumn = (title: string, outcome: keyof typeof OUTCOME_TONES): Column<ClusterSummary> => ({
    ...countColumn<ClusterSummary>(title, outcome),
    cell: (row) => <Count value={row[outcome]} href={tasks(row, outcome)} />,
  });
  return [
    { title: 'Most typical intent', style: 'wide', cell: (row) => <a href={tasks(row)}>{row.label}</a> },
    {
      ...countColumn<ClusterSummary>('Tasks', 'task_count'),
      cell: (row) => <a href={tasks(row)}>{number(row.task_count)}</a>,
    },
    {
      title: 'Outcomes',
      cell: (row) => <Shares tones={OUTCOME_TONES} counts={(outcome) => row[outcome as 'success']} />,
    },
    outcomeColumn('Success', 'success'),
    outcomeColumn('Struggled', 'struggled'),
    outcomeColumn('Abandoned', 'abandoned'),
    outcomeColumn('Unknown', 'unknown'),
    {
      title: 'Success, of known',
      style: 'number',
      sort: 'success_rate',
      cell: (row) => (row.success_rate === null ? DASH : percent(row.success_rate)),
    },
    COST,
    timeColumn('Last seen', 'last_seen'),
  ];
}

export const LIST_PAGES: Record<Entity, ReturnType<typeof page>> = {
  sessions: page({
    entity: 'sessions',
    section: 'Sessions',
    title: 'Sessions',
    noun: 'session',
    main: ['user_id', 'release', 'cause', 'min_errors', 'min_cost_usd'],
    read: listSessions,
    columns: () => SESSION_COLUMNS,
  }),
  tasks: page({
    entity: 'tasks',
    section: 'Tasks',
    title: 'Tasks',
    noun: 'task',
    main: ['search', 'kind', 'outcome', 'category', 'agent', 'surface', 'signal', 'min_errors', 'min_duration_ms'],
    read: listTasks,
    columns: () => TASK_COLUMNS,
  }),
  runs: page({
    entity: 'runs',
    section: 'Runs',
    title: 'Agent runs',
    noun: 'run',
    main: [
      'agent',
      'result',
      'reason',
      'kind',
      'surface',
      'finding',
      'min_failed_tool_calls',
      'min_repeats',
      'min_repairs',
    ],
    read: listRuns,
    columns: () => RUN_COLUMNS,
    actions: ({ query, scope }) => <ExportLinks filters={{ ...query, ...scope }} />,
  }),
  spans: page({
    entity: 'spans',
    section: 'Spans',
    title: 'Spans',
    noun: 'span',
    main: ['search', 'cause', 'has_error', 'min_duration_ms', 'trace_id', 'session_id'],
    read: listSpans,
    columns: () => SPAN_COLUMNS,
    whenEmpty: () => <a href="/arrivals">See how to send spans</a>,
  }),
  error_groups: page({
    entity: 'error_groups',
    section: 'Errors',
    title: 'Error groups',
    noun: 'error group',
    main: ['search', 'cause', 'include_rare'],
    read: listErrorGroups,
    columns: errorColumns,
    whenEmpty: ({ source, path, query, scope }) => (
      <>
        A group is listed once {source.settings.errors.groupMinUsers} users have hit it and their sessions have closed.{' '}
        <a href={href(path, { ...query, include_rare: 'yes' })}>Include rare groups</a> or{' '}
        <a href={listHref('spans', { ...scope, has_error: 'yes' })}>see the failed spans</a>
      </>
    ),
  }),
  clusters: page({
    entity: 'clusters',
    section: 'Intents',
    title: 'Intent clusters',
    noun: 'intent cluster',
    main: ['search', 'kind'],
    read: listClusters,
    columns: clusterColumns,
  }),
};

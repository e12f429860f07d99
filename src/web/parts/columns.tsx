import { formatDuration, joined } from '../../analysis/trajectory/format.ts';
import type { RunSummary, SessionSummary, SpanSummary, TaskSummary } from '../../reading/index.ts';
import { cost, DASH, shortId } from '../format.ts';
import { runHref, sessionHref, taskHref, traceHref } from '../links.ts';
import { Cause, Count, Outcome, Result, Time, type Tone } from './labels.tsx';
import type { Column } from './table.tsx';

type NumberKey<Row> = { [Key in keyof Row]: Row[Key] extends number ? Key : never }[keyof Row] & string;

export const textColumn = <Row,>(title: string, text: (row: Row) => string, style?: 'short'): Column<Row> => ({
  title,
  style,
  cell: (row) => (text(row) ? <span title={text(row)}>{text(row)}</span> : <span class="quiet">{DASH}</span>),
});

export const countColumn = <Row,>(title: string, key: NumberKey<Row>, tone?: Tone): Column<Row> => ({
  title,
  style: 'number',
  sort: key,
  cell: (row) => <Count value={row[key] as number} tone={tone} />,
});

export const timeColumn = <Row,>(title: string, key: NumberKey<Row>): Column<Row> => ({
  title: `${title} (UTC)`,
  sort: key,
  cell: (row) => (
    <span class="quiet">
      <Time ms={row[key] as number} />
    </span>
  ),
});

export const COST: Column<{ cost_usd: number | null }> = {
  title: 'Cost',
  style: 'number',
  sort: 'cost_usd',
  cell: (row) => cost(row.cost_usd),
};

export const DURATION: Column<{ duration_ms: number }> = {
  title: 'Duration',
  style: 'number',
  sort: 'duration_ms',
  cell: (row) => formatDuration(row.duration_ms),
};

const STARTED = timeColumn<{ start_time: number }>('Started', 'start_time');

export const taskTitle = (task: TaskSummary): string => task.intent || task.name || `Task ${shortId(task.task_id)}`;

export const SESSION_COLUMNS: Column<SessionSummary>[] = [
  { title: 'Session', style: 'name', cell: (row) => <a href={sessionHref(row.session_id)}>{row.session_id}</a> },
  textColumn('User', (row) => row.user_id),
  textColumn('Service', (row) => row.service),
  STARTED,
  { title: 'Duration', style: 'number', cell: (row) => formatDuration(row.end_time - row.start_time) },
  countColumn('Tasks', 'task_count'),
  countColumn('Runs', 'run_count'),
  countColumn('Spans', 'span_count'),
  countColumn('Errors', 'error_count', 'bad'),
  COST,
];

export const TASK_COLUMNS: Column<TaskSummary>[] = [
  {
    title: 'Intent',
    style: 'wide',
    cell: (row) => (
      <a href={taskHref(row.task_id)} title={row.intent}>
        {taskTitle(row)}
      </a>
    ),
  },
  { title: 'Outcome', cell: (row) => <Outcome outcome={row.outcome} /> },
  textColumn('Kind', (row) => row.kind),
  textColumn('Category', (row) => row.category),
  textColumn('Agents', (row) => row.agents.join(', '), 'short'),
  textColumn('Signals', (row) => row.signals.join(', '), 'short'),
  STARTED,
  DURATION,
  countColumn('Errors', 'error_count', 'bad'),
  COST,
];

export const RUN_COLUMNS: Column<RunSummary>[] = [
  {
    title: 'Run',
    style: 'name',
    cell: (row) => (
      <a href={runHref(row.run_id)}>
        {row.agent} <code class={row.agent && 'quiet'}>{shortId(row.run_id)}</code>
      </a>
    ),
  },
  { title: 'Result', cell: (row) => <Result run={row} /> },
  textColumn('Kind', (row) => row.kind),
  textColumn('Surface', (row) => row.surface),
  STARTED,
  DURATION,
  countColumn('AI calls', 'ai_calls'),
  countColumn('Tool calls', 'tool_calls'),
  countColumn('Failed', 'failed_tool_calls', 'bad'),
  countColumn('Repeats', 'repeats'),
  countColumn('Repairs', 'repairs'),
  COST,
];

export const errorText = (type: string, message: string): string => joined(': ', type, message);

export const SPAN_ERROR: Column<SpanSummary> = {
  title: 'Error',
  style: 'wide',
  cell: (row) => (
    <span class="quiet" title={errorText(row.error_type, row.error_message)}>
      <Cause cause={row.error_cause} /> {errorText(row.error_type, row.error_message)}
    </span>
  ),
};

export const spanLink = (span: Pick<SpanSummary, 'trace_id' | 'span_id' | 'name'>) => (
  <a href={traceHref(span.trace_id, span.span_id)} title={span.name}>
    {span.name || shortId(span.span_id)}
  </a>
);

export const SPAN_COLUMNS: Column<SpanSummary>[] = [
  { title: 'Span', style: 'name', cell: spanLink },
  SPAN_ERROR,
  textColumn('Service', (row) => row.service),
  { title: 'Trace', cell: (row) => <code class="quiet">{shortId(row.trace_id)}</code> },
  STARTED,
  DURATION,
];

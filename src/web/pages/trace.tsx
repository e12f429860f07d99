import { formatDuration } from '../../analysis/trajectory/index.ts';
import { getSpan, getTrace, type SpanDetail, type SpanSummary } from '../../reading/index.ts';
import { counted } from '../format.ts';
import { errorHref, traceHref } from '../links.ts';
import { extentOf, Timing } from '../parts/chart.tsx';
import { DURATION, errorText, spanLink } from '../parts/columns.tsx';
import { originFacts, sessionLink } from '../parts/facts.tsx';
import { Cause, Time, toneOfCause } from '../parts/labels.tsx';
import { Layout } from '../parts/layout.tsx';
import { Facts, Panel } from '../parts/panel.tsx';
import { type Column, paged, Table } from '../parts/table.tsx';
import type { Visit } from '../visit.ts';

const DEEPEST_INDENT = 12;
const KINDS = ['', 'internal', 'server', 'client', 'producer', 'consumer'];

export function timelineColumn(spans: readonly SpanSummary[]): Column<SpanSummary> {
  const extent = (span: SpanSummary) => ({ startMs: span.start_time, durationMs: span.duration_ms });
  const whole = extentOf(spans.map(extent));
  return {
    title: 'Timeline',
    cell: (span) => (
      <Timing part={extent(span)} whole={whole} fill={span.error_cause ? toneOfCause(span.error_cause) : '1'} />
    ),
  };
}

export async function tracePage(visit: Visit, id: string) {
  const trace = await getTrace(visit.source, id);
  if (!trace) return undefined;
  const { spans, session_ids } = trace;
  const chosen = Math.max(
    spans.findIndex((span) => span.span_id === visit.query.span),
    0,
  );
  const span = await getSpan(visit.source, id, spans[chosen]?.span_id ?? '');
  const { rows, pager } = paged(visit, spans, chosen);
  return (
    <Layout
      visit={visit}
      section="Spans"
      title={spans[0]?.name || 'Trace'}
      about={
        <>
          Trace <code>{id}</code> {session_ids.length === 0 && 'in no closed session'}
          {session_ids.map((session) => (
            <>in session {sessionLink(session)} </>
          ))}
        </>
      }
    >
      <div class="pairs top-aligned">
        <Panel id="tree" title="Spans" note={counted(spans.length, 'span')}>
          <Table<(typeof spans)[number]>
            rows={rows}
            isCurrent={(row) => row.span_id === span?.span_id}
            columns={[
              {
                title: 'Span',
                style: 'wide',
                cell: (row) => (
                  <>
                    <span class="indent" aria-hidden="true">
                      {'· '.repeat(Math.min(row.depth, DEEPEST_INDENT))}
                    </span>
                    {spanLink(row)} <Cause cause={row.error_cause} />
                  </>
                ),
              },
              timelineColumn(spans),
              DURATION,
            ]}
          />
          {pager}
        </Panel>
        {span && <SpanPanels span={span} />}
      </div>
    </Layout>
  );
}

function SpanPanels({ span }: { span: SpanDetail }) {
  const links = span.links.map((link) => <a href={traceHref(link.trace_id, link.span_id)}>{link.span_id}</a>);
  return (
    <div class="stack" id="span">
      <Facts
        facts={{
          Span: span.name,
          Id: <code>{span.span_id}</code>,
          Kind: KINDS[span.kind],
          'Started (UTC)': <Time ms={span.start_time} />,
          Duration: formatDuration(span.duration_ms),
          ...originFacts(span),
          Scope: span.scope_name,
          'Status message': span.status_message !== span.error_message && span.status_message,
          Links: links.length > 0 && <span class="row">{links}</span>,
        }}
      />
      {span.error_cause && (
        <p class="notice">
          <Cause cause={span.error_cause} /> {errorText(span.error_type, span.error_message)}{' '}
          {toneOfCause(span.error_cause) === 'bad' && (
            <a href={errorHref(span.error_fingerprint)}>Open its error group</a>
          )}
        </p>
      )}
      <Attributes title="Attributes" attributes={span.attributes} />
      {span.events.map(({ name, time, attributes }) => (
        <Attributes
          title={`Event ${name}`}
          note={`after ${formatDuration(time - span.start_time)}`}
          attributes={attributes}
        />
      ))}
      <Attributes title="Resource" attributes={span.resource} />
    </div>
  );
}

function Attributes({ title, note, attributes }: { title: string; note?: string; attributes: Record<string, string> }) {
  const entries = Object.entries(attributes).sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }));
  return (
    <Panel title={title} note={note ?? (entries.length === 0 && 'None')}>
      <table class="attributes">
        {entries.map(([key, value]) => (
          <tr>
            <td>
              <div>{key}</div>
            </td>
            <td>
              <div>{value}</div>
            </td>
          </tr>
        ))}
      </table>
    </Panel>
  );
}

import { type ErrorExample, type ErrorGroupSummary, getErrorGroup } from '../../reading/index.ts';
import { slotsBetween } from '../../reading/overview-slots.ts';
import { DAY_MS } from '../../sessions/claim.ts';
import { number, shortId } from '../format.ts';
import { ALL_TIME, listHref, traceHref } from '../links.ts';
import { bySlot, Chart } from '../parts/chart.tsx';
import { countColumn, textColumn, timeColumn } from '../parts/columns.tsx';
import { related, sessionLink } from '../parts/facts.tsx';
import { Cause, Time } from '../parts/labels.tsx';
import { Layout } from '../parts/layout.tsx';
import { Facts, Panel } from '../parts/panel.tsx';
import { Table } from '../parts/table.tsx';
import type { Visit } from '../visit.ts';

/** A new error shows best after some quiet days, and one that has stopped before some. */
const MARGIN_MS = 14 * DAY_MS;

const METHODS: Record<string, string> = {
  stack: 'type and own stack frames',
  message: 'type and message',
  cause: 'type and cause',
};

/** A group's failures in slots of whole days. */
export function trendOf({ trend }: ErrorGroupSummary, fromMs: number, toMs: number) {
  const slots = slotsBetween(fromMs, toMs, DAY_MS);
  const days = trend.map(({ day, failures }) => ({
    slot: Math.min(Math.floor((Date.parse(day) - slots.startMs) / slots.widthMs), slots.count - 1),
    failures,
  }));
  return { slots, values: bySlot(slots, days, (day) => day.failures) };
}

export async function errorGroupPage(visit: Visit, fingerprint: string) {
  const found = await getErrorGroup(visit.source, fingerprint);
  if (!found) return undefined;
  const { group, examples, sample, stack } = found;
  const endMs = Math.max(group.last_seen + 1, Math.min(group.last_seen + MARGIN_MS, Date.now()));
  const { slots, values } = trendOf(group, Math.max(group.first_seen - MARGIN_MS, 0), endMs);
  const failures = { label: 'failures', fill: 'bad', values, href: listHref('spans', { from: ALL_TIME, fingerprint }) };
  return (
    <Layout visit={visit} section="Errors" title={group.error_type || 'Error group'} about={group.message} hasCharts>
      <Facts
        facts={{
          Causes: group.causes.map((cause) => <Cause cause={cause} />),
          Failures: related('spans', { fingerprint }, number(group.failures)),
          Users: number(group.users),
          'First seen (UTC)': <Time ms={group.first_seen} />,
          'Last seen (UTC)': <Time ms={group.last_seen} />,
          Services: group.services.join(', '),
          'Grouped by': METHODS[group.method],
          Id: <code>{fingerprint}</code>,
        }}
      />
      <div class="pairs">
        <Panel
          title="Stack trace"
          note={sample && <a href={traceHref(sample.trace_id, sample.span_id)}>Open this span</a>}
        >
          {stack ? (
            <div class="padded">
              <pre>{stack}</pre>
            </div>
          ) : (
            <p class="quiet">{sample ? 'Its latest span recorded none.' : 'No stored span holds one.'}</p>
          )}
        </Panel>
        <Panel title="Trend" note="Failures over time">
          <Chart description="Failures over time" slots={slots} unit="count" series={[failures]} />
        </Panel>
      </div>
      <Panel title="Latest examples">
        {examples.length === 0 ? (
          <p class="quiet">The sessions that it hit have expired.</p>
        ) : (
          <Table<ErrorExample>
            rows={examples}
            columns={[
              {
                title: 'Trace',
                cell: (row) => (
                  <a href={traceHref(row.trace_id)}>
                    <code>{shortId(row.trace_id)}</code>
                  </a>
                ),
              },
              { title: 'Session', style: 'wide', cell: (row) => sessionLink(row.session_id) },
              textColumn('User', (row) => row.user_id),
              { title: 'Cause', cell: (row) => <Cause cause={row.cause} /> },
              countColumn('Failures', 'failures'),
              timeColumn('Time', 'time'),
            ]}
          />
        )}
      </Panel>
    </Layout>
  );
}

import ms from 'ms';
import { type Arrivals, type ArrivedSpan, type OpenSession, readArrivals } from '../../reading/arrivals.ts';
import { counted, number } from '../format.ts';
import { ALL_TIME, listHref, traceHref } from '../links.ts';
import { countColumn, spanLink, textColumn } from '../parts/columns.tsx';
import { Cause } from '../parts/labels.tsx';
import { Layout } from '../parts/layout.tsx';
import { Figure, Panel } from '../parts/panel.tsx';
import { Table } from '../parts/table.tsx';
import type { Visit } from '../visit.ts';
import { HowToSend } from './how-to-send.tsx';

const SESSIONS_SHOWN = 15;

const inWords = (lengthMs: number) => ms(Math.max(lengthMs, 1000), { long: true });
const ago = (timeMs: number) => `${inWords(Date.now() - timeMs)} ago`;

/** Also the first page that anyone sees, until a session has closed. */
export async function arrivalsPage(visit: Visit, otlpUrl: string, isFirstVisit: boolean) {
  const { settings } = visit.source;
  const arrivals = await readArrivals(visit.source);
  return (
    <Layout
      visit={visit}
      section={isFirstVisit ? 'Overview' : 'Arrivals'}
      title={isFirstVisit ? 'No session has closed yet' : 'Arrivals'}
      about={`Spans show here at once. Tasks, runs and errors follow when their session has been idle for ${inWords(settings.session.idle)}.`}
    >
      <p id="offline" class="notice" role="alert" hidden>
        spanfold does not answer, so this page may be out of date. It keeps trying.
      </p>
      <div class="pairs top-aligned">
        <div id="live" class="stack">
          <Figures arrivals={arrivals} />
          <OpenSessions arrivals={arrivals} />
          <LatestSpans arrivals={arrivals} />
        </div>
        <HowToSend otlpUrl={otlpUrl} needsKey={settings.ingestKeys.length > 0} />
      </div>
    </Layout>
  );
}

function Figures({ arrivals: { lastMinute, lastHour, openCount, isExact } }: { arrivals: Arrivals }) {
  const spans = listHref('spans', { from: ALL_TIME });
  return (
    <div class="figures">
      <Figure name="Spans in the last minute" value={number(lastMinute)} href={spans} />
      <Figure name="Spans in the last hour" value={number(lastHour)} href={spans} />
      <Figure name={isExact ? 'Open sessions' : 'Open sessions, at most'} value={number(openCount)} href="#open" />
    </div>
  );
}

function OpenSessions({ arrivals: { open, lastHour } }: { arrivals: Arrivals }) {
  const shown = open.slice(0, SESSIONS_SHOWN);
  return (
    <Panel
      id="open"
      title="Open sessions"
      note={open.length > shown.length && `The ${counted(shown.length, 'session')} heard from last`}
    >
      {shown.length === 0 ? (
        <p class="quiet">
          None is open.
          {lastHour > 0 &&
            ' A trace opens one when it has a session, chat or user id, an AI call, a tool call or an error.'}
        </p>
      ) : (
        <>
          <Table<OpenSession>
            rows={shown}
            columns={[
              {
                title: 'Session',
                style: 'wide',
                cell: (row) => <a href={traceHref(row.trace_id)}>{row.session_id}</a>,
              },
              textColumn('Closes', (row) =>
                row.closes > Date.now() ? `in ${inWords(row.closes - Date.now())}` : 'shortly',
              ),
              countColumn('Spans', 'spans'),
              textColumn('Last span', (row) => ago(row.last_arrival)),
            ]}
          />
          <footer class="quiet">
            Each new span puts its session's closing off. <code>spanfold flush</code> closes them all now.
          </footer>
        </>
      )}
    </Panel>
  );
}

function LatestSpans({ arrivals: { latest } }: { arrivals: Arrivals }) {
  return (
    <Panel title="Latest spans" note="Updates by itself">
      {latest.length === 0 ? (
        <p class="empty">Waiting for spans. None has arrived in the last hour.</p>
      ) : (
        <Table<ArrivedSpan>
          rows={latest}
          columns={[
            {
              title: 'Span',
              style: 'wide',
              cell: (row) => (
                <>
                  {spanLink(row)} <Cause cause={row.error_cause} />
                </>
              ),
            },
            textColumn('Service', (row) => row.service),
            textColumn('Arrived', (row) => ago(row.arrived)),
          ]}
        />
      )}
    </Panel>
  );
}

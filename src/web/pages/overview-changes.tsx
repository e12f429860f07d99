import type { Changes, NewError, Origin, RisingOperation } from '../../reading/overview-changes.ts';
import { isoDay, percent } from '../format.ts';
import { errorHref, listHref, NONE, type Query } from '../links.ts';
import { errorText, textColumn } from '../parts/columns.tsx';
import { Count } from '../parts/labels.tsx';
import { Panel } from '../parts/panel.tsx';
import { Table } from '../parts/table.tsx';

const WHERE = textColumn<Origin>('Where', (row) => [row.service, row.environment].filter(Boolean).join(', '));

const spans = ({ service, environment }: Origin, filters: Query) =>
  listHref('spans', { service: service || NONE, environment: environment || NONE, ...filters });

export function NewErrors({ changes: { since, newErrors } }: { changes: Changes }) {
  return (
    <Panel title="New errors" note="First seen in the last 7 days with traffic">
      {newErrors.length === 0 ? (
        <p class="quiet">No error group is new.</p>
      ) : (
        <Table<NewError>
          rows={newErrors}
          columns={[
            {
              title: 'Error',
              style: 'wide',
              cell: (row) => (
                <a href={errorHref(row.fingerprint)}>{errorText(row.error_type, row.message) || row.fingerprint}</a>
              ),
            },
            WHERE,
            textColumn('Since', (row) => isoDay(row.first_seen)),
            {
              title: 'Users',
              style: 'number',
              cell: (row) => <Count value={row.users} href={errorHref(row.fingerprint)} />,
            },
            {
              title: 'Failures',
              style: 'number',
              cell: (row) => (
                <Count value={row.failures} href={spans(row, { from: since, fingerprint: row.fingerprint })} />
              ),
            },
          ]}
        />
      )}
    </Panel>
  );
}

export function RisingErrors({ changes: { since, before, rising } }: { changes: Changes }) {
  // An operation's name is its spans' with ids masked, so they are found by the part before the first mask.
  const failed = (row: RisingOperation, period: Query) =>
    spans(row, { ...period, search: row.operation.split('<')[0], has_error: 'yes' });
  return (
    <Panel title="Getting worse" note="Share of users who hit an error, week on week">
      {rising.length === 0 ? (
        <p class="quiet">No operation fails for clearly more of its users than the week before.</p>
      ) : (
        <Table<RisingOperation>
          rows={rising}
          columns={[
            {
              title: 'Operation',
              style: 'wide',
              cell: (row) => <a href={failed(row, { from: since })}>{row.operation}</a>,
            },
            WHERE,
            {
              title: 'Before',
              style: 'number',
              cell: (row) =>
                row.share_before > 0 ? (
                  <a href={failed(row, { from: before, to: since })}>{percent(row.share_before)}</a>
                ) : (
                  percent(0)
                ),
            },
            {
              title: 'Now',
              style: 'number',
              cell: (row) => (
                <a class="bad" href={failed(row, { from: since })}>
                  {percent(row.share)}
                </a>
              ),
            },
          ]}
        />
      )}
    </Panel>
  );
}

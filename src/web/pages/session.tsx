import { formatDuration } from '../../analysis/trajectory/index.ts';
import { getSession, type Page } from '../../reading/index.ts';
import { counted, number } from '../format.ts';
import { ALL_TIME, listHref } from '../links.ts';
import { RUN_COLUMNS, TASK_COLUMNS } from '../parts/columns.tsx';
import { originFacts, related, usageFacts } from '../parts/facts.tsx';
import { CauseList, Time } from '../parts/labels.tsx';
import { Layout } from '../parts/layout.tsx';
import { Facts, Panel } from '../parts/panel.tsx';
import { Table } from '../parts/table.tsx';
import type { Visit } from '../visit.ts';

export async function sessionPage(visit: Visit, id: string) {
  const found = await getSession(visit.source, id);
  if (!found) return undefined;
  const { session, tasks, runs } = found;
  const own = { session_id: id };
  const rest = (entity: 'tasks' | 'runs', { nextOffset, total }: Page<unknown>) =>
    nextOffset !== null && related(entity, { ...own, order: 'asc' }, `See all ${number(total ?? 0)}`);
  return (
    <Layout visit={visit} section="Sessions" title="Session" about={<code>{id}</code>}>
      <Facts
        facts={{
          'Started (UTC)': <Time ms={session.start_time} />,
          Duration: formatDuration(session.end_time - session.start_time),
          Spans: related('spans', { ...own, order: 'asc' }, number(session.span_count)),
          Messages: number(session.user_messages),
          'AI calls': number(session.ai_calls),
          'Tool calls': `${number(session.tool_calls)}, ${number(session.failed_tool_calls)} failed`,
          Errors: (
            <CauseList
              causes={session.error_causes}
              href={(cause) => listHref('spans', { from: ALL_TIME, ...own, cause })}
            />
          ),
          ...usageFacts(session),
          ...originFacts(session),
        }}
      />
      <Panel title="Tasks" note={rest('tasks', tasks)}>
        {tasks.rows.length > 0 ? (
          <Table columns={TASK_COLUMNS} rows={tasks.rows} />
        ) : (
          <p class="quiet">
            None. A very short session has no tasks, nor has one without messages, actions or tool calls. It has{' '}
            {related('spans', own, counted(session.span_count, 'span'))}.
          </p>
        )}
      </Panel>
      {runs.rows.length > 0 && (
        <Panel title="Agent runs" note={rest('runs', runs)}>
          <Table columns={RUN_COLUMNS} rows={runs.rows} />
        </Panel>
      )}
    </Layout>
  );
}

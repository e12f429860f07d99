import type { Child } from 'hono/jsx';
import { href } from '../links.ts';
import { Layout } from '../parts/layout.tsx';
import type { Visit } from '../visit.ts';

/** The query is left out of the sections' links, since it may be what is wrong. */
const problem = (visit: Visit, title: string, message: string, next: Child) => (
  <Layout visit={{ ...visit, query: {} }} title={title}>
    <p class="notice" role="alert">
      {message}
    </p>
    <p>{next}</p>
  </Layout>
);

export const notFoundPage = (visit: Visit, id: string) =>
  id
    ? problem(
        visit,
        'Not found',
        `Nothing stored has the id ${id}.`,
        <>
          It may have expired, or be in a session that is <a href="/arrivals">still open</a>.
        </>,
      )
    : problem(visit, 'Not found', `There is no page at ${visit.path}.`, <a href="/">Go to the overview</a>);

export const badRequestPage = (visit: Visit, message: string) =>
  problem(
    visit,
    'That cannot be shown',
    message,
    <>
      Go back to correct it, or <a href={visit.path.replace(/\/export$/, '')}>start again</a>.
    </>,
  );

export const failurePage = (visit: Visit, cause: string) =>
  problem(
    visit,
    'The page could not be read',
    cause,
    <>
      <a href={href(visit.path, visit.query)}>Try again</a>, with a shorter period if it took too long.{' '}
      <a href="/readyz">/readyz</a> says whether ClickHouse answers.
    </>,
  );

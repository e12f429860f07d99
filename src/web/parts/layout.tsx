import type { Child, PropsWithChildren } from 'hono/jsx';
import { href, LIST_PATHS } from '../links.ts';
import { scopeIn, type Visit } from '../visit.ts';

const SECTIONS = {
  Overview: '/',
  Sessions: LIST_PATHS.sessions,
  Tasks: LIST_PATHS.tasks,
  Runs: LIST_PATHS.runs,
  Spans: LIST_PATHS.spans,
  Errors: LIST_PATHS.error_groups,
  Intents: LIST_PATHS.clusters,
  Arrivals: '/arrivals',
};

export type Section = keyof typeof SECTIONS;

interface LayoutProps {
  visit: Visit;
  section?: Section;
  title: string;
  /** A line under the title. */
  about?: Child;
  /** Beside the title. */
  controls?: Child;
  hasCharts?: boolean;
}

export function Layout({
  visit,
  section,
  title,
  about,
  controls,
  hasCharts,
  children,
}: PropsWithChildren<LayoutProps>) {
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${title} · spanfold`}</title>
        <link rel="icon" href="/assets/icon.svg" />
        <link rel="stylesheet" href="/assets/style.css" />
        <script defer src="/assets/page.js" />
        {hasCharts && <script defer src="/assets/charts.js" />}
      </head>
      <body>
        <a class="skip" href="#main">
          Skip to the content
        </a>
        <header class="top">
          <a class="brand" href="/">
            <img src="/assets/icon.svg" alt="" width="16" height="16" />
            spanfold
          </a>
          <nav aria-label="Sections">
            {Object.entries(SECTIONS).map(([name, path]) => (
              <a href={href(path, scopeIn(visit.query))} aria-current={name === section ? 'page' : undefined}>
                {name}
              </a>
            ))}
          </nav>
          <form action="/find">
            <input id="find" name="id" aria-label="Open by id" placeholder="Open by id (press /)" required />
          </form>
        </header>
        <main id="main">
          <div class="heading">
            <div>
              <h1>{title}</h1>
              {about && <div class="quiet">{about}</div>}
            </div>
            {controls && <div class="row">{controls}</div>}
          </div>
          {children}
        </main>
      </body>
    </html>
  );
}

import { type Context, Hono } from 'hono';
import { html } from 'hono/html';
import type { JSX } from 'hono/jsx/jsx-runtime';
import { secureHeaders } from 'hono/secure-headers';
import type { Logger } from 'pino';
import type { Store } from '../clickhouse/store.ts';
import type { Settings } from '../config/settings.ts';
import { mcpApp } from '../mcp/http.ts';
import { hasClosedSession } from '../reading/arrivals.ts';
import { BadRequest, type Entity, openSource } from '../reading/index.ts';
import { causeOf } from '../service/log.ts';
import { assetsApp } from './assets.ts';
import { findPage } from './find.ts';
import { LIST_PATHS } from './links.ts';
import { arrivalsPage } from './pages/arrivals.tsx';
import { errorGroupPage } from './pages/error-group.tsx';
import { EXPORT_PATH, exportRuns } from './pages/export.tsx';
import { LIST_PAGES } from './pages/lists.tsx';
import { overviewPage } from './pages/overview.tsx';
import { badRequestPage, failurePage, notFoundPage } from './pages/problems.tsx';
import { runPage } from './pages/run.tsx';
import { sessionPage } from './pages/session.tsx';
import { taskPage } from './pages/task.tsx';
import { tracePage } from './pages/trace.tsx';
import type { Visit } from './visit.ts';

const SELF = ["'self'"];
const NOTHING = ["'none'"];

/** Even markup that got into a page could then run nothing, and load or send nothing. */
const HEADERS = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NOTHING,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    formAction: SELF,
    baseUri: NOTHING,
    frameAncestors: NOTHING,
  },
  // It would bind every other service on this host name to TLS.
  strictTransportSecurity: false,
});

const whole = (page: JSX.Element) => html`<!doctype html>${page}`;

/** The pages and `/mcp`. `otlpUrl` is where this service receives OTLP over HTTP, if it does. */
export async function webApp(
  store: Store,
  settings: Settings,
  log: Logger,
  otlpUrl: string | undefined,
): Promise<Hono> {
  const source = await openSource(store, settings);
  const visitOf = ({ req }: Context): Visit => ({
    source,
    path: new URL(req.url).pathname,
    query: Object.fromEntries(Object.entries(req.query()).filter(([, value]) => value !== '')),
  });
  const idOf = ({ req }: Context) => req.param('id') ?? req.query('id') ?? '';
  const page = (render: (visit: Visit, id: string) => Promise<JSX.Element | undefined>) => async (c: Context) => {
    const rendered = await render(visitOf(c), idOf(c));
    return rendered ? c.html(whole(rendered)) : c.notFound();
  };
  const arrivals = (c: Context, isFirstVisit: boolean) =>
    page((visit) => arrivalsPage(visit, senderUrl(c, otlpUrl), isFirstVisit))(c);

  const app = new Hono()
    .route('/', mcpApp(store, settings, log))
    .use(HEADERS)
    .route('/assets', assetsApp())
    .get('/', async (c) => ((await hasClosedSession(source)) ? page(overviewPage)(c) : arrivals(c, true)))
    .get('/arrivals', (c) => arrivals(c, false))
    .get('/session', page(sessionPage))
    .get('/tasks/:id', page(taskPage))
    .get(EXPORT_PATH, (c) => exportRuns(visitOf(c)))
    .get('/runs/:id', page(runPage))
    .get('/traces/:id', page(tracePage))
    .get('/errors/:id', page(errorGroupPage))
    .get('/find', async (c) => {
      const found = await findPage(source, idOf(c).trim());
      return found ? c.redirect(found) : c.notFound();
    })
    .notFound((c) => c.html(whole(notFoundPage(visitOf(c), idOf(c))), 404))
    .onError((error, c) => {
      if (error instanceof BadRequest) return c.html(whole(badRequestPage(visitOf(c), error.message)), 400);
      log.error({ cause: causeOf(error) }, 'a page could not be shown');
      return c.html(whole(failurePage(visitOf(c), causeOf(error))), 500);
    });
  for (const [entity, path] of Object.entries(LIST_PATHS)) app.get(path, page(LIST_PAGES[entity as Entity]));
  return app;
}

/** A receiver that listens on every address is reached by the name that reached this page. */
function senderUrl({ req }: Context, otlpUrl = 'http://RECEIVER:4318'): string {
  return otlpUrl.replace(/\/\/(0\.0\.0\.0|\[::\]):/, `//${new URL(req.url).hostname}:`);
}

import { type Attributes, CLIENT, type Failure, SERVER } from '../tracing/recorder.ts';
import { bankFeedTimeout, blankCurrency, missingAddress } from './failures.ts';
import { particulars, type Visit } from './visit.ts';

interface Action {
  name: string;
  /** The request that it makes, as `METHOD /route`. */
  request?: string;
  failure?: Failure;
  attributes?: Attributes;
}

/** Writing an invoice is a funnel: create, edit, then share, export or discard, unless the user just leaves. */
export function writeInvoice(visit: Visit): void {
  const { recorder } = visit;
  const { random } = recorder;
  const { invoice } = particulars(visit);
  const stage = (name: string, request?: string, failure?: Failure) =>
    act(visit, {
      name: `invoice.${name}`,
      request,
      failure,
      attributes: { 'document.id': invoice, 'spanfold.artifact.stage': failure ? undefined : name },
    });

  stage('create');
  for (let edits = random.int(2, 4); edits > 0; edits--) stage('edit');
  const failure = blankCurrency(visit);
  stage('save', 'POST /api/invoices', failure);
  if (failure) return;
  random.weighted([
    [45, () => stage('share', 'POST /api/invoices/:id/send')],
    [35, () => stage('export', 'GET /api/invoices/:id/pdf', missingAddress(visit))],
    [9, () => stage('discard')],
    [11, () => undefined],
  ])();
}

export function reviewTransactions(visit: Visit): void {
  const { recorder } = visit;
  for (let views = recorder.random.int(2, 5); views > 0; views--) act(visit, { name: 'transaction.view' });
  act(visit, { name: 'bank.sync', request: 'POST /api/bank/sync', failure: bankFeedTimeout(visit) });
  if (recorder.random.chance(0.8)) return;
  // The tab stays open and polls, which is not the user doing anything.
  for (let polls = recorder.random.int(6, 10); polls > 0; polls--) {
    recorder.now += 30_000;
    recorder.span({ name: 'notifications.poll', ms: 12 });
  }
}

function act({ recorder }: Visit, { name, request, failure, attributes }: Action): void {
  recorder.span({ name, attributes, ms: 15, failure }, () => {
    if (!request) return;
    const [method, route] = request.split(' ');
    const http = {
      'http.request.method': method,
      'http.route': route,
      'http.response.status_code': failure ? 500 : 200,
    };
    const database = { 'db.system.name': 'postgresql', 'db.namespace': 'books' };
    recorder.span(
      { name: request, scope: '@opentelemetry/instrumentation-http', kind: SERVER, attributes: http, ms: 60, failure },
      () =>
        recorder.span({
          name: 'pg.query',
          scope: '@opentelemetry/instrumentation-pg',
          kind: CLIENT,
          attributes: database,
          ms: 9,
        }),
    );
  });
  recorder.pause(14);
}

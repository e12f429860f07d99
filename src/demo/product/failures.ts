import type { Failure } from '../tracing/recorder.ts';
import type { Visit } from './visit.ts';

/** Steady: it has always hit a few exports. */
export function missingAddress(visit: Visit): Failure | undefined {
  if (!visit.recorder.random.chance(0.09)) return undefined;
  return thrown(visit, 'TypeError', "Cannot read properties of undefined (reading 'postcode')", [
    ['formatAddress', 'pdf/address.js', 18],
    ['renderHeader', 'pdf/invoice-template.js', 64],
    ['exportInvoice', 'routes/invoices.js', 142],
  ]);
}

/** Worsening: rare until ten days before the end, then more frequent each day. */
export function bankFeedTimeout(visit: Visit): Failure | undefined {
  const { random } = visit.recorder;
  if (!random.chance(0.03 + 0.035 * Math.max(0, 10 - visit.daysAgo))) return undefined;
  return thrown(visit, 'BankFeedTimeoutError', `Feed ${random.uuid()} did not answer within 8000 ms`, [
    ['fetchStatement', 'bank/feed-client.js', 87],
    ['async syncAccount', 'bank/sync.js', 31],
    ['async listBankLines', 'bank/lines.js', 12],
  ]);
}

/** New: it came with the newest release. */
export function blankCurrency(visit: Visit): Failure | undefined {
  if (!visit.onNewestRelease || !visit.recorder.random.chance(0.3)) return undefined;
  return thrown(visit, 'RangeError', 'Invalid currency code : null', [
    ['formatMoney', 'money/format.js', 9],
    ['invoiceTotals', 'invoices/totals.js', 47],
    ['saveInvoice', 'routes/invoices.js', 58],
  ]);
}

/** Rare, but for one bad day at the provider. */
export function rateLimit({ recorder: { random }, daysAgo }: Visit): Failure | undefined {
  if (!random.chance(Math.floor(daysAgo) === 12 ? 0.2 : 0.012)) return undefined;
  return {
    type: 'AI_APICallError',
    message: `Rate limit reached on tokens per min. Please try again in ${random.int(200, 990)}ms.`,
    frames: ['async postToApi (file:///app/node_modules/@ai-sdk/provider-utils/dist/index.mjs:1204:28)'],
  };
}

export function unknownInvoice(visit: Visit, id: string): Failure {
  return thrown(visit, 'InvoiceNotFoundError', `No invoice "${id}"; invoice ids start with INV-`, [
    ['loadInvoice', 'invoices/store.js', 23],
    ['async findInvoice', 'agents/tools.js', 41],
  ]);
}

export function unknownColumn(visit: Visit): Failure {
  return thrown(visit, 'QueryError', 'column "total" does not exist', [
    ['runReadOnly', 'reports/database.js', 35],
    ['async runQuery', 'agents/tools.js', 118],
  ]);
}

function thrown(visit: Visit, type: string, message: string, frames: [string, string, number][]): Failure {
  // Lines move from one release to the next, and the error is still the same one.
  const moved = visit.onNewestRelease ? 6 : 0;
  return {
    type,
    message,
    frames: [
      ...frames.map(([name, file, line]) => `${name} (file:///app/src/${file}:${line + moved}:${(line % 23) + 5})`),
      'process.processTicksAndRejections (node:internal/process/task_queues:95:5)',
    ],
  };
}

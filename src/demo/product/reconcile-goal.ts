import type { ToolCall } from '../tracing/agent.ts';
import { reconciler } from './agents.ts';
import { bankFeedTimeout } from './failures.ts';
import type { Goal } from './goal.ts';
import { decide, retrieve } from './steps.ts';
import { particulars } from './visit.ts';

const STEP_LIMIT = 8;
const ARCHIVE_THRESHOLD = 0.3;

/**
 * The agent with a real problem. Its search goes to the archive when a score is barely over a threshold; the archive
 * answers at once with nothing, and the model searches again until it reaches its step limit.
 */
export const reconcileBank: Goal = (visit) => {
  const { recorder } = visit;
  const { random } = recorder;
  const { invoice, customer, month, amount, count } = particulars(visit);
  const message = random.pick([
    `Reconcile my bank transactions for ${month}.`,
    `Match the ${month} bank payments to my open invoices.`,
    `There is a bank payment of €${amount} that I cannot place. Match it to an invoice.`,
    `Go through the ${month} bank statement and reconcile the unmatched payments.`,
  ]);
  const line = `line_${random.hex(4)}`;
  const list = { name: 'list_bank_lines', input: { month }, output: { unmatched: [{ line, amount }] }, ms: 650 };

  const failure = bankFeedTimeout(visit);
  const timedOut = failure ? [{ ...list, failure, ms: 8000 }] : [];
  if (failure && random.chance(0.5)) {
    const reply = 'Your bank did not answer, so I could not load the statement. Please try again later.';
    return { agent: reconciler, turns: [{ message, calls: [...timedOut, ...timedOut], reply }], wentWell: false };
  }

  const wentWell = random.chance(0.66);
  const score = (wentWell ? random.int(4, 27) : random.int(31, 34)) / 100;
  const search = (query: string): ToolCall => ({
    name: 'find_candidates',
    input: { query },
    output: { candidates: wentWell ? [{ invoice, customer, amount }] : [] },
    ms: 2,
    inside() {
      decide(recorder, 'choose_index', { score, threshold: ARCHIVE_THRESHOLD, above: 'archive', below: 'live' });
      retrieve(recorder, 'invoice-index', query, wentWell ? random.int(6, 8) : 0);
    },
  });
  const calls = [...timedOut, list, search(`${amount} ${customer}`)];

  if (!wentWell) {
    while (calls.length < STEP_LIMIT) {
      const query = random.pick([`${amount}`, customer, `${amount} ${month}`]);
      calls.push({ ...search(query), narration: 'No candidates. I will widen the search.' });
    }
    return { agent: reconciler, turns: [{ message, calls }], wentWell };
  }
  calls.push({ name: 'match_payment', input: { line, invoice }, output: { matched: true } });
  const reply = `I matched €${amount} from ${customer} to ${invoice}. The other ${count} lines were already reconciled.`;
  return { agent: reconciler, turns: [{ message, calls, reply }], wentWell, use: 'reconciliation.accept' };
};

import type { ToolCall, Turn } from '../tracing/agent.ts';
import { emailWriter, invoiceAssistant } from './agents.ts';
import { unknownInvoice } from './failures.ts';
import type { Goal } from './goal.ts';
import { particulars, type Visit } from './visit.ts';

/** The model sometimes drops the id's prefix and repairs the call, and sometimes looks twice. */
function lookUp(visit: Visit, { number, invoice, customer, amount }: ReturnType<typeof particulars>): ToolCall[] {
  const found = {
    name: 'find_invoice',
    input: { id: invoice },
    output: { id: invoice, customer, amount, paid: false },
  };
  const mistaken = { name: 'find_invoice', input: { id: `${number}` }, failure: unknownInvoice(visit, `${number}`) };
  return visit.recorder.random.weighted<ToolCall[]>([
    [80, [found]],
    [13, [mistaken, { ...found, narration: 'That id needs its prefix. Trying again.' }]],
    [7, [found, found]],
  ]);
}

export const chasePayment: Goal = (visit) => {
  const { random } = visit.recorder;
  const details = particulars(visit);
  const { invoice, customer, amount, count } = details;
  const turns: Turn[] = [
    {
      message: random.pick([
        `Has ${customer} paid invoice ${invoice} yet?`,
        `Check whether invoice ${invoice} is overdue.`,
        `I am still waiting for payment of invoice ${invoice}. Is it overdue?`,
        `What is the payment status of the invoice for ${customer}?`,
      ]),
      calls: lookUp(visit, details),
      reply: `${invoice} for €${amount} is unpaid and ${count} days overdue. I can send ${customer} a reminder.`,
    },
    {
      message: random.pick(['Yes, send a reminder for that invoice.', 'Go ahead and remind them to pay it.']),
      calls: [{ name: 'send_reminder', input: { id: invoice, tone: 'friendly' }, output: { sent: true }, ms: 420 }],
      reply: `The reminder for ${invoice} has gone out, with a payment link.`,
    },
  ];
  return { agent: invoiceAssistant, turns: turns.slice(0, random.int(1, 2)), wentWell: true };
};

export const refundCustomer: Goal = (visit) => {
  const { random } = visit.recorder;
  const details = particulars(visit);
  const { invoice, number, customer, amount } = details;
  const wentWell = random.chance(0.72);
  const credit = { name: 'create_credit_note', input: { id: invoice, amount: amount / 2 }, ms: 260 };
  const output = wentWell ? { id: `CN-${number}` } : { refused: 'period_locked' };
  const message = random.pick([
    `Issue a credit note for half of invoice ${invoice}.`,
    `We overcharged ${customer}. Refund half of ${invoice} with a credit note.`,
    `I need to refund ${customer} for a cancelled order. Can you make a credit note?`,
  ]);
  const reply = wentWell
    ? `Credit note CN-${number} for €${amount / 2} is ready and linked to ${invoice}.`
    : `I could not create the credit note, because ${invoice} belongs to a locked accounting period.`;
  const calls = [...lookUp(visit, details), { ...credit, output }];
  return { agent: invoiceAssistant, turns: [{ message, calls, reply }], wentWell, use: 'credit_note.download' };
};

export const writeEmail: Goal = (visit) => {
  const { random } = visit.recorder;
  const { customer, month, count } = particulars(visit);
  const rise = `From ${month} our rates go up by ${(count % 6) + 3}%.`;
  const turns = [
    {
      message: random.pick([
        `Draft an email telling ${customer} that our prices go up in ${month}.`,
        `Write a polite email to my customers announcing a price increase from ${month}.`,
        `Help me word an email about our new prices for ${customer}.`,
      ]),
      reply: `Hello,\n\n${rise} Our own costs have risen, and we have held prices for as long as we could. Work that is already agreed stays at the old rate.\n\nKind regards`,
    },
    {
      message: random.pick(['Make the email shorter.', 'Can you make it sound less formal?', 'Cut the part on costs.']),
      reply: `Hi,\n\n${rise} Anything already agreed stays as it is.\n\nBest wishes`,
    },
    {
      message: 'Add a line to it saying that they can reply with questions.',
      reply: `Hi,\n\n${rise} Anything already agreed stays as it is. Just reply if you have questions.\n\nBest wishes`,
    },
  ];
  return {
    agent: emailWriter,
    turns: turns.slice(0, random.int(1, 3)),
    wentWell: random.chance(0.9),
    use: 'draft.copy',
  };
};

import type { ToolCall } from '../tracing/agent.ts';
import { Chat } from '../tracing/chat.ts';
import { helpDesk, queryWriter, reportAnalyst } from './agents.ts';
import { unknownColumn } from './failures.ts';
import type { Goal } from './goal.ts';
import { retrieve } from './steps.ts';
import { particulars } from './visit.ts';

const HELP_TOPICS = [
  {
    query: 'change VAT rate',
    questions: [
      'How do I change the VAT rate on my products?',
      'Where can I set a reduced VAT rate?',
      'I need to change my default VAT rate. Where is that setting?',
    ],
    answer: 'Open Settings, then Taxes, and choose the default rate. A product can have its own rate on its page.',
  },
  {
    query: 'invite accountant',
    questions: [
      'How do I give my accountant access?',
      'Can I invite my accountant with read-only access?',
      'I want to add my accountant as a user.',
    ],
    answer: 'Under Settings, then Team, choose Invite and pick the Accountant role. It can read and export, not edit.',
  },
  {
    // The help articles have a gap here.
    query: 'run payroll',
    questions: ['How do I run payroll for my employees?', 'Can I create payslips and run payroll here?'],
    answer: undefined,
  },
];

export const askForHelp: Goal = ({ recorder }) => {
  const { query, questions, answer } = recorder.random.pick(HELP_TOPICS);
  const search: ToolCall = {
    name: 'search_help',
    input: { query },
    output: { articles: answer ? [answer] : [] },
    ms: 4,
    inside: () => retrieve(recorder, 'help-articles', query, answer ? recorder.random.int(5, 8) : 1),
  };
  const reply = answer ?? 'The help articles do not cover that. You could look through the Settings page.';
  const turn = { message: recorder.random.pick(questions), calls: [search], reply };
  return { agent: helpDesk, turns: [turn], wentWell: answer !== undefined };
};

export const analyseRevenue: Goal = (visit) => {
  const { recorder } = visit;
  const { random } = recorder;
  const { customer, month, amount, count } = particulars(visit);
  const rows = [{ customer, revenue: amount * 9 }];
  const query = (column: string) => ({
    name: 'run_query',
    input: { sql: `SELECT customer, sum(${column}) AS revenue FROM invoices GROUP BY 1 ORDER BY 2 DESC LIMIT 5` },
    ms: 310,
  });
  const queries = [
    ...(random.chance(0.25) ? [{ ...query('total'), failure: unknownColumn(visit) }] : []),
    { ...query('net_amount'), output: rows },
  ];
  const request = `Revenue by customer since ${month}, highest first.`;
  const delegate: ToolCall = {
    name: 'ask_query_writer',
    input: { request },
    output: rows,
    ms: 3,
    inside: () =>
      new Chat(recorder).ask(queryWriter, { message: request, calls: queries, reply: JSON.stringify(rows) }),
  };
  const turns = [
    {
      message: random.pick([
        `Which customers brought in the most revenue since ${month}?`,
        `Show me a report of revenue by customer since ${month}.`,
        'Who are my top five customers by revenue this year?',
      ]),
      calls: [delegate],
      reply: `Your best customer is ${customer}, at €${amount * 9}. That is ${count}% of revenue in the period.`,
    },
    {
      message: random.pick(['Put that revenue in a bar chart.', 'Can I see those customers as a chart?']),
      calls: [{ name: 'draw_chart', input: { type: 'bar', rows }, output: { chart: random.hex(6) }, ms: 540 }],
      reply: 'The chart is below, with one bar for each customer.',
    },
  ];
  const wentWell = random.chance(0.88);
  return { agent: reportAnalyst, turns: turns.slice(0, random.int(1, 2)), wentWell, use: 'report.export' };
};

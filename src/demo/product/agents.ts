import type { Agent } from '../tracing/agent.ts';
import { genAiSdk } from '../tracing/gen-ai-sdk.ts';
import { vercelSdk } from '../tracing/vercel-sdk.ts';

export const invoiceAssistant: Agent = {
  name: 'invoice-assistant',
  sdk: vercelSdk,
  provider: 'openai',
  model: 'gpt-4.1',
  instructions: 'You look after invoices for a small business. Look an invoice up before you act on it.',
};

export const helpDesk: Agent = {
  name: 'help-desk',
  sdk: vercelSdk,
  provider: 'openai',
  model: 'gpt-4o-mini',
  instructions: 'Answer questions about the app from its help articles. Say so when they do not cover a question.',
};

export const emailWriter: Agent = {
  name: 'email-writer',
  sdk: genAiSdk,
  provider: 'openai',
  model: 'gpt-4o-mini',
  instructions: 'Write short, plain emails from a small business to its customers.',
};

export const reconciler: Agent = {
  name: 'reconciler',
  sdk: genAiSdk,
  provider: 'anthropic',
  model: 'claude-sonnet-4-5',
  instructions: 'Match bank lines to open invoices. Never record a match that the amounts do not support.',
};

export const reportAnalyst: Agent = {
  name: 'report-analyst',
  sdk: genAiSdk,
  provider: 'anthropic',
  model: 'claude-sonnet-4-5',
  instructions: 'Answer questions about the books with figures. Leave the SQL to the query writer.',
};

export const queryWriter: Agent = {
  name: 'query-writer',
  sdk: genAiSdk,
  provider: 'anthropic',
  model: 'claude-haiku-4-5',
  instructions: 'Write one read-only SQL query that answers the request, run it, and return the rows.',
};

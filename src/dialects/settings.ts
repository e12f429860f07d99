import { z } from 'zod';
import { list, section } from '../config/values.ts';

const keysFor = (meaning: string) =>
  list(z.string().min(1)).describe(`More attribute keys that hold ${meaning}, read before the built-in ones.`);

export const attributeSettings = section({
  session: keysFor('the session id'),
  user: keysFor('the user id'),
  chat: keysFor('the chat id'),
  document: keysFor('the document id'),
  surface: keysFor('the surface'),
  agent: keysFor("the agent's name"),
  agentKind: keysFor('the kind of run'),
  intent: keysFor('the statement of intent on an MCP or CLI call'),
  errorCause: keysFor('the error cause'),
  stage: keysFor('the funnel stage'),
  background: keysFor('`true` on a timer event'),
  decisionModel: keysFor("`true` on a decision model's call"),
  feedbackType: keysFor('the type of feedback'),
  feedbackScore: keysFor('a feedback score from 0 to 1'),
  feedbackSpan: keysFor('the id of the span that feedback rates'),
  feedbackComment: keysFor('a feedback comment'),
  decisionTaken: keysFor('the branch that a decision took'),
  decisionNotTaken: keysFor('the branches that a decision did not take'),
  decisionScore: keysFor("a decision's score"),
  decisionThreshold: keysFor("a decision's threshold"),
  chunksRequested: keysFor('the number of chunks that a retrieval asked for'),
  chunksReturned: keysFor('the number of chunks that a retrieval returned'),
  chunksMinScore: keysFor('the lowest score that a retrieval returned'),
  toolArgumentNames: keysFor("the names of a tool call's arguments"),
  toolValid: keysFor("`false` when a tool call's arguments failed validation"),
});

export type AttributeSettings = z.infer<typeof attributeSettings>;

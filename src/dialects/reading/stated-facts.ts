import { type Feedback, RUN_KINDS, type SpanFacts, type SpanRole } from '../../spans/facts.ts';
import { decoded, dig } from '../messages/json.ts';
import { shorten } from '../shorten.ts';
import { NAME_LIMIT, setText } from './set-text.ts';
import { finiteNumber, type SpanView } from './span-view.ts';

const STATEMENT_LIMIT = 600;

/** Names that frameworks give an agent when the app gives none. */
const DEFAULT_AGENT_NAME =
  /^(?:agent|Agent [wW]orkflow|OpenAI Agent|Strands Agents?|LangGraph|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/;

export function setAgent(facts: SpanFacts, name: string | undefined): void {
  if (name && !facts.agent && !DEFAULT_AGENT_NAME.test(name)) facts.agent = shorten(name, NAME_LIMIT);
}

/** A span's role and its ids. */
export function newFacts(span: SpanView, role: SpanRole): SpanFacts {
  const facts: SpanFacts = { role, session: span.text('session'), user: span.text('user') };
  const chat = span.text('chat');
  // Some frameworks put the previous response's id here, which changes with every call.
  if (chat && !chat.startsWith('resp_')) facts.chat = chat;
  setText(facts, 'document', span.text('document'), NAME_LIMIT);
  setText(facts, 'surface', span.text('surface'), NAME_LIMIT);
  setAgent(facts, span.text('agent'));
  return facts;
}

/** The role that the app's own attributes give a span that no dialect knows. */
export function statedRole(span: SpanView): SpanRole | undefined {
  if (span.has('feedbackType') || span.has('feedbackScore')) return 'feedback';
  if (span.has('decisionTaken')) return 'decision';
  if (span.has('chunksReturned') || span.has('chunksRequested')) return 'retrieval';
  return undefined;
}

export function readStated(span: SpanView, facts: SpanFacts): void {
  const statedKind = span.text('agentKind');
  const kind = RUN_KINDS.find((known) => known === statedKind);
  if (kind) facts.kind = kind;
  if (span.text('background') === 'true') facts.background = true;
  if (facts.role === 'model' && span.text('decisionModel') === 'true') facts.decides = true;
  setText(facts, 'intent', span.text('intent'), STATEMENT_LIMIT);
  setText(facts, 'cause', span.text('errorCause'), NAME_LIMIT);
  setText(facts, 'stage', span.text('stage'), NAME_LIMIT);

  const feedback = readFeedback(span);
  if (feedback) facts.feedback = feedback;
  const taken = span.text('decisionTaken');
  if (taken) {
    const [score, threshold] = [span.number('decisionScore'), span.number('decisionThreshold')];
    facts.decision = { taken: shorten(taken, NAME_LIMIT), score, threshold };
  }
}

function readFeedback(span: SpanView): Feedback | undefined {
  const score = span.number('feedbackScore');
  const type = span.text('feedbackType') ?? (score === undefined ? undefined : 'score');
  if (!type) return undefined;
  const comment = span.text('feedbackComment');
  return {
    type: shorten(type, NAME_LIMIT),
    score,
    spanId: span.text('feedbackSpan')?.toLowerCase().slice(0, NAME_LIMIT),
    comment: comment && shorten(comment, STATEMENT_LIMIT),
  };
}

export function readRetrieval(span: SpanView, facts: SpanFacts): void {
  const stated = span.number('chunksReturned');
  const documents = stated === undefined ? decoded(span.text('documents')) : undefined;
  const scores = Array.isArray(documents) ? documents.map((entry) => finiteNumber(dig(entry, 'score'))) : undefined;
  facts.retrieval = {
    requested: span.number('chunksRequested'),
    returned: stated ?? scores?.length,
    minScore: span.number('chunksMinScore') ?? lowest(scores ?? []),
  };
}

export const lowest = (scores: readonly (number | undefined)[]): number | undefined =>
  scores.reduce((low, score) => (low === undefined || (score !== undefined && score < low) ? score : low), undefined);

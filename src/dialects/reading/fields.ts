import type { AttributeSettings } from '../settings.ts';

export type IdField = 'session' | 'user' | 'chat';

/** What an app can state about any span, on the span or on its resource. */
export type StatedField = keyof AttributeSettings;

/** What each emitter spells its own way. */
type EmitterField =
  | 'operation'
  | 'model'
  | 'provider'
  | 'finish'
  | 'cost'
  | 'inputTokens'
  | 'outputTokens'
  | 'totalTokens'
  | 'cacheReadTokens'
  | 'cacheWriteTokens'
  | 'reasoningTokens'
  | 'input'
  | 'output'
  | 'instructions'
  | 'toolName'
  | 'toolCallId'
  | 'toolInput'
  | 'toolOutput'
  | 'query'
  | 'documents'
  | 'httpStatus'
  | 'rpcCode';

export type Field = StatedField | EmitterField;

/** For each field, the attribute keys that may hold it, best first. */
export type FieldKeys = Partial<Record<Field, readonly string[]>>;

export const STATED_KEYS: Record<StatedField, readonly string[]> = {
  session: ['session.id'],
  user: ['user.id', 'enduser.id'],
  chat: ['spanfold.chat.id', 'gen_ai.conversation.id'],
  document: ['spanfold.document.id', 'document.id'],
  surface: ['spanfold.surface'],
  agent: ['spanfold.agent', 'gen_ai.agent.name'],
  agentKind: ['spanfold.agent.kind'],
  intent: ['spanfold.intent'],
  errorCause: ['spanfold.error.cause'],
  stage: ['spanfold.artifact.stage'],
  background: ['spanfold.background'],
  decisionModel: ['spanfold.decision_model'],
  feedbackType: ['spanfold.feedback.type'],
  feedbackScore: ['spanfold.feedback.score'],
  feedbackSpan: ['spanfold.feedback.span_id'],
  feedbackComment: ['spanfold.feedback.comment'],
  decisionTaken: ['spanfold.decision.taken'],
  decisionNotTaken: ['spanfold.decision.not_taken'],
  decisionScore: ['spanfold.decision.score'],
  decisionThreshold: ['spanfold.decision.threshold'],
  chunksRequested: ['chunks.requested'],
  chunksReturned: ['chunks.returned'],
  chunksMinScore: ['chunks.min_score'],
  toolArgumentNames: ['spanfold.tool.argument_names'],
  toolValid: ['spanfold.tool.valid'],
};

export const HTTP_KEYS: FieldKeys = { httpStatus: ['http.response.status_code', 'http.status_code'] };

/** The AI SDK cannot set an attribute on its spans, only metadata, so each stated key is also read under these. */
export const METADATA_PREFIXES = [
  'ai.telemetry.metadata.',
  'ai.settings.context.',
  'traceloop.association.properties.',
];

export function mergeKeys(sets: readonly (FieldKeys | undefined)[]): FieldKeys {
  const merged: FieldKeys = {};
  for (const [field, keys] of sets.flatMap((set) => Object.entries(set ?? {}) as [Field, string[]][])) {
    merged[field] = [...new Set([...(merged[field] ?? []), ...keys])];
  }
  return merged;
}

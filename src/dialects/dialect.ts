import type { RunKind, SpanFacts, SpanRole } from '../spans/facts.ts';
import type { History, Message } from './messages/message.ts';
import type { FieldKeys, IdField } from './reading/fields.ts';
import type { SpanView } from './reading/span-view.ts';

/**
 * What is known about one emitter. Several can match a span: they are asked in the order of `DIALECTS`,
 * the first answer wins, and each one amends the facts.
 */
export interface Dialect {
  /** Whether a span with these attribute keys, from this instrumentation scope, is this emitter's. Cached. */
  matches(keys: readonly string[], scope: string): boolean;
  /** Its spellings of the ids, which are read on every span. */
  ids?: Pick<FieldKeys, IdField>;
  /** Where its spans keep each field. */
  keys?: FieldKeys;
  role?(span: SpanView): SpanRole | undefined;
  /** The kind of run that its agent spans start; `genai` unless given. */
  kind?: RunKind;
  /** The messages sent to a model or agent, where `keys.input` cannot say it. */
  input?(span: SpanView): History | undefined;
  /** What the model or agent wrote, where `keys.output` cannot say it. */
  output?(span: SpanView): Message[] | undefined;
  /** A tool call's input as text or a JSON value, where `keys.toolInput` cannot say it. */
  toolInput?(span: SpanView): unknown;
  toolOutput?(span: SpanView): string | undefined;
  /** Corrects what the general rules read. */
  amend?(span: SpanView, facts: SpanFacts): void;
}

export const anyStartsWith = (keys: readonly string[], ...prefixes: string[]): boolean =>
  keys.some((key) => prefixes.some((prefix) => key.startsWith(prefix)));

/** The ways that apps name an id in an SDK's free-form metadata. */
export function idSpellings(...prefixes: string[]): Pick<FieldKeys, IdField> {
  const spell = (...names: string[]) =>
    prefixes.flatMap((prefix) => names.flatMap((name) => ['Id', '_id', '.id'].map((end) => prefix + name + end)));
  return { session: spell('session'), user: spell('user'), chat: spell('chat', 'conversation', 'thread') };
}

import type { SpanFacts } from '../../spans/facts.ts';
import { type RawSpan, StatusCode } from '../../spans/raw-span.ts';
import type { SpanError } from '../../spans/span-error.ts';
import { assignCause, toolCause } from './assign-cause.ts';
import { withFingerprint } from './fingerprint.ts';
import { type ErrorSettings, errorSettings } from './settings.ts';
import { boundedMessage, isException, readSymptoms } from './symptoms.ts';

export { CAUSES, countErrors, httpCause } from './causes.ts';
export { maskMessage, operationName } from './mask.ts';

const DEFAULTS = errorSettings.parse({});

/** Decodes nothing, since nearly every span stops here. */
function mayHaveCause(raw: RawSpan, facts: SpanFacts): boolean {
  return (
    raw.statusCode === StatusCode.error ||
    facts.failure !== undefined ||
    facts.cause !== undefined ||
    facts.rpcCode !== undefined ||
    (facts.exit ?? 0) !== 0 ||
    (facts.http ?? 0) >= 400 ||
    (facts.finish !== undefined && facts.finish !== 'stop' && facts.finish !== 'tools') ||
    raw.events.some(isException)
  );
}

/** A span's one cause and its group, or undefined when nothing went wrong in it. */
export function classifyError(
  raw: RawSpan,
  facts: SpanFacts,
  settings: ErrorSettings = DEFAULTS,
): SpanError | undefined {
  if (!mayHaveCause(raw, facts)) return undefined;
  const symptoms = readSymptoms(raw, facts);
  const cause = assignCause(facts, symptoms);
  if (!cause) return undefined;
  // As in the HTTP conventions, the status is the type of an error that has no other.
  const type = symptoms.type || (cause === 'http_4xx' || cause === 'http_5xx' ? String(facts.http) : '');
  const tool = facts.role === 'tool' && !symptoms.threw ? (facts.tool?.name ?? raw.name) : '';
  return withFingerprint({ cause, type, message: symptoms.message, stack: symptoms.stack, tool }, settings.stackFrames);
}

/** The error of a tool call whose failure shows only in the result that the model was sent. */
export function toolResultError(tool: string, result: string): SpanError {
  const message = boundedMessage(result);
  return withFingerprint({ cause: toolCause('', message), type: '', message, stack: '', tool }, 0);
}

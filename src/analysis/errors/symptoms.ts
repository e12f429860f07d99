import type { SpanFacts } from '../../spans/facts.ts';
import { type RawSpan, StatusCode } from '../../spans/raw-span.ts';

const MAX_TYPE_LENGTH = 200;
const MAX_MESSAGE_LENGTH = 1000;
const MAX_STACK_LENGTH = 32_000;

/** What a span says about its failure. An absent text is `''`. */
export interface Symptoms {
  type: string;
  /** Every name that it goes by: OTel SDKs record an error's code as its type, and leave its class to the stack. */
  names: string;
  message: string;
  stack: string;
  httpStatus: number | undefined;
  /** It recorded an exception, and was not then marked as a success. */
  threw: boolean;
  /** Its status or its own report says so. */
  failed: boolean;
}

const FIRST_FRAME = /\n {2,}at /;
const STACK_HEADER = /^([\w.$]{0,100}(?:Error|Exception|Interrupt|Command)\w{0,40})(?::|$)/m;

export const isException = (event: { name: string }) => event.name === 'exception';

export const boundedMessage = (text: string) => text.trim().slice(0, MAX_MESSAGE_LENGTH).toWellFormed();

export function readSymptoms(raw: RawSpan, facts: SpanFacts): Symptoms {
  const event = raw.events.findLast(isException);
  const exception = event?.attributes ?? raw.attributes;
  const statedType = raw.attributes.first(['error.type']) ?? '';
  const thrownType = exception.first(['exception.type']) ?? '';
  const text = exception.first(['exception.message']) ?? (raw.statusMessage.trim() || facts.failure || '');

  // LangChain's instrumentation puts the message, then the whole stack trace, in the message.
  const frames = text.search(FIRST_FRAME);
  const stack = (exception.first(['exception.stacktrace']) ?? (frames === -1 ? '' : text)).slice(0, MAX_STACK_LENGTH);
  const header = STACK_HEADER.exec(stack);
  const headerType = header?.[1] ?? '';
  const messageEnd = stack && text.startsWith(stack) ? header?.index || frames : frames;

  const markedOk = raw.statusCode === StatusCode.ok;
  // A DOMException's code is a bare number.
  const type = (/^\d+$/.test(thrownType) && headerType) || thrownType || statedType || headerType;
  return {
    type: type.slice(0, MAX_TYPE_LENGTH).toWellFormed(),
    names: [thrownType, statedType, headerType].map((name) => name.slice(0, MAX_TYPE_LENGTH)).join(' '),
    message: boundedMessage(messageEnd === -1 ? text : text.slice(0, messageEnd)),
    stack,
    httpStatus: facts.http,
    threw: !markedOk && (event !== undefined || thrownType !== ''),
    failed: raw.statusCode === StatusCode.error || facts.failure !== undefined || facts.finish === 'error',
  };
}

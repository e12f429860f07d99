import type { Finish } from '../../spans/facts.ts';
import { type RawSpan, StatusCode } from '../../spans/raw-span.ts';

/** Spellings in lower case, with everything but letters removed. */
const SPELLINGS: Partial<Record<Finish, string>> = {
  stop: 'stop endturn stopsequence complete completed success eos finished',
  tools: 'toolcalls toolcall tooluse functioncall',
  length: 'length maxtokens maxoutputtokens modellength',
  content_filter:
    'contentfilter contentfiltered safety recitation blocklist prohibitedcontent spii imagesafety guardrailintervened',
  refusal: 'refusal',
  context_length: 'modelcontextwindowexceeded contextlength',
  max_turns: 'maxturns errormaxturns maxsteps maxiterations',
  max_budget: 'errormaxbudgetusd',
  cancelled: 'cancelled canceled abort aborted',
  error: 'error failed malformedfunctioncall',
  unfinished: 'interrupt pauseturn',
};

const FINISHES = new Map(
  Object.entries(SPELLINGS).flatMap(([finish, words]) => words.split(' ').map((word) => [word, finish as Finish])),
);
const MAX_REMEMBERED = 1000;
const remembered = new Map<string, Finish | undefined>();

/** Reads one finish reason, or the last of a JSON array of them. */
export function toFinish(text: string | undefined): Finish | undefined {
  if (text === undefined || text.length > 200) return undefined;
  if (!remembered.has(text)) {
    if (remembered.size >= MAX_REMEMBERED) remembered.clear();
    const word = text.slice(text.lastIndexOf(',') + 1).toLowerCase();
    remembered.set(text, FINISHES.get(word.replace(/[^a-z]/g, '').replace('finishreason', '')));
  }
  return remembered.get(text);
}

/** Frameworks that stop at a limit, or pause, by raising an error. */
const RAISED: readonly [RegExp, Finish][] = [
  [/GraphInterrupt|NodeInterrupt|ApprovalRequired|CallDeferred/, 'unfinished'],
  [
    /max(?:imum)?[ _]?(?:number of )?(?:turns|steps|iterations|llm calls)|recursion ?(?:limit of|error: recursion)|GraphRecursionError|LlmCallsLimit|(?:request|tool_calls)_limit of|call limits? (?:exceeded|reached)/i,
    'max_turns',
  ],
  [/max[ _]?budget|BudgetExceeded|budget has been exceeded|(?:tokens|cost)_limit of/i, 'max_budget'],
  [/MaxTokens(?:Error|Reached)|LengthFinishReason/, 'length'],
  [/ContextWindowOverflow|ContextWindowExceeded/, 'context_length'],
];

/** How a failed span stopped, where its error names a limit. */
export function raisedFinish(raw: RawSpan): Finish | undefined {
  const failed = raw.statusCode === StatusCode.error;
  if (!failed && !raw.events.some((event) => event.name === 'exception')) return undefined;
  const text = errorText(raw);
  const finish = RAISED.find(([pattern]) => pattern.test(text))?.[1];
  // Some instrumentations record a pause and leave the status clean. Any other exception was then handled.
  return failed || finish === 'unfinished' ? finish : undefined;
}

/** The type and the start of the message of a span's error. */
export function errorText({ attributes, events, statusMessage }: RawSpan): string {
  const exception = events.findLast((event) => event.name === 'exception')?.attributes;
  const type = exception?.get('exception.type') ?? attributes.get('error.type') ?? '';
  return `${type} ${(statusMessage || exception?.get('exception.message') || '').slice(0, 300)}`;
}

import type { Cause } from '../../spans/span-error.ts';
import type { Symptoms } from './symptoms.ts';

/**
 * Matched against the error's names and message, in this order. Providers share classes and statuses between causes
 * (a 429 is a rate limit or an empty account; a 400 can be anything), so the narrow ones come first.
 */
const BY_TEXT: readonly (readonly [Cause, RegExp])[] = [
  // Google and Azure word their per-minute limits as quotas.
  ['ai_rate_limit', /quota.{0,200}per.?minute|check quota|rate limit.{0,300}quota/is],
  [
    'ai_quota',
    /quota|billing.(error|hard|details|not)|credit balance|insufficient.(credit|funds|balance)|usage limits?\b/i,
  ],
  [
    'ai_context_length',
    /context.?(length|window)|(prompt|input) is too long|too many input tokens|input token count.{0,40}exceeds|maximum prompt length/i,
  ],
  [
    'ai_content_filter',
    /content.?(filter|policy|management)|safety (system|filter|setting)|(due to|reason:?) safety|prohibited.content|guardrail.?intervened|moderation.blocked|ResponsibleAIPolicy/i,
  ],
  ['ai_rate_limit', /rate.?limit|throttl|too.?many.?(requests|tokens, please wait)|resource.?(has been )?exhausted/i],
  [
    'ai_invalid_output',
    /No(Object|Output|Content)Generated|NoOutputSpecified|JSONParse|TypeValidation|InvalidResponseData|OutputParser|LengthFinishReason|MaxTokens(Reached)?(Error|Exception)|UnexpectedModelBehavior|ModelBehaviorError|ZodError|SyntaxError|JSONDecodeError|malformed.(function|model|tool)|did not match (the )?schema/i,
  ],
];

/** For errors that carry no status code. */
const BY_TEXT_ALONE: readonly (readonly [Cause, RegExp])[] = [
  ['ai_timeout', /time.?out|timed.?out|deadline.?exceeded/i],
  [
    'ai_auth',
    /authenticat|unauthori[sz]ed|permission.?(denied|error)|access.?denied|forbidden|api.?key|credentials|UnrecognizedClient|ExpiredToken|security token/i,
  ],
  [
    'ai_invalid_request',
    /bad.?request|invalid.?(request|argument|prompt|value|parameter|schema)|is invalid|ValidationException|unprocessable|not.?found(error|exception|_error)|model.not.found|does not exist|NoSuchModel|unsupported|too.?large/i,
  ],
];

const BAD_KEY = /api.?key.(not valid|invalid|expired)|(invalid|incorrect).(x-)?api.?key/i;

/** OpenAI and Anthropic start the message with the status; their Python clients and Google's name it. */
const STATUS_IN_MESSAGE = /(?:^|\[|(?:code|status)"?:? ?)([45]\d\d)\b(?! ?(?:ms|tokens))/i;

const AI_CLIENT_ERROR =
  /^(AI_(?!.*Tool)|(openai|anthropic|litellm|google\.genai)\.|(RateLimit|APIConnection(Timeout)?|APITimeout|MaxTokens)Error\b)/;

function byStatus(status: number): Cause {
  if (status === 429) return 'ai_rate_limit';
  if (status === 402) return 'ai_quota';
  if (status === 401 || status === 403) return 'ai_auth';
  if (status === 408 || status === 504) return 'ai_timeout';
  // Bedrock answers 424 when the model behind it fails.
  return status >= 500 || status === 424 ? 'ai_provider_error' : 'ai_invalid_request';
}

/** The cause of a failed AI call, from its error's name, status code and message. */
export function aiCause({ names, message, httpStatus }: Symptoms): Cause {
  const text = `${names} ${message}`;
  const matching = (rules: typeof BY_TEXT) => rules.find(([, pattern]) => pattern.test(text))?.[0];
  // A stream can fail after its 200.
  const status = httpStatus && httpStatus >= 400 ? httpStatus : Number(STATUS_IN_MESSAGE.exec(message)?.[1]);
  // Google answers a wrong key with a 400.
  if (BAD_KEY.test(text)) return 'ai_auth';
  return matching(BY_TEXT) ?? (status ? byStatus(status) : matching(BY_TEXT_ALONE)) ?? 'ai_provider_error';
}

/** Whether an AI client raised this error, wherever it was recorded. */
export const isFromAiClient = ({ type }: Symptoms) => AI_CLIENT_ERROR.test(type);

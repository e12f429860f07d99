import { describe, expect, test } from 'vitest';
import { CAUSES } from '../../src/analysis/errors/index.ts';
import { ABORT, agent, ask, BOOM, cli, mcp, request, span, tool } from '../stretch/made-up.ts';

const causeOf = ({ error }) => error?.cause;

test('of the 19 causes, only a 4xx and a cancellation stay out of error rates, and two abandon a task', () => {
  const where = (test) => Object.keys(CAUSES).filter((cause) => test(CAUSES[cause]));
  expect(Object.keys(CAUSES)).toHaveLength(19);
  expect(where((rules) => !rules.counts)).toEqual(['http_4xx', 'cancelled']);
  expect(where((rules) => rules.asLastStep === 'abandoned')).toEqual(['cli_interrupted', 'cancelled']);
});

describe('a failed AI call', () => {
  const anthropic = (status, type, message) =>
    `${status} ${JSON.stringify({ type: 'error', error: { type, message } })}`;
  const google = (code, status, message) => JSON.stringify({ error: { code, message, status } });

  test.each([
    ['ai_rate_limit', 'RateLimitError', '429 Rate limit reached for gpt-4o on tokens per min (TPM).'],
    ['ai_rate_limit', 'rate_limit_exceeded', 'Rate limit reached. Add a payment method at /account/billing.'],
    ['ai_rate_limit', 'Error', anthropic(429, 'rate_limit_error', 'Number of requests has exceeded your limit')],
    ['ai_rate_limit', 'ApiError', google(429, 'RESOURCE_EXHAUSTED', 'Resource has been exhausted (e.g. check quota).')],
    ['ai_rate_limit', 'ApiError', google(429, 'RESOURCE_EXHAUSTED', "Quota exceeded for 'requests per minute'")],
    ['ai_rate_limit', 'ThrottlingException', 'Too many tokens, please wait before trying again.'],
    ['ai_rate_limit', 'AI_RetryError', 'Failed after 3 attempts. Last error: Too Many Requests'],
    ['ai_quota', 'RateLimitError', '429 You exceeded your current quota, please check your plan and billing details.'],
    ['ai_quota', 'BadRequestError', anthropic(400, 'invalid_request_error', 'Your credit balance is too low')],
    ['ai_quota', 'APIError', '402 Payment required'],
    ['ai_quota', 'ServiceQuotaExceededException', 'Your request exceeds the limit for your account.'],
    ['ai_timeout', 'APIConnectionTimeoutError', 'Request timed out.'],
    ['ai_timeout', 'ModelTimeoutException', 'The request took too long to process.'],
    ['ai_timeout', 'ApiError', google(504, 'DEADLINE_EXCEEDED', 'Deadline expired')],
    ['ai_timeout', 'AbortError', 'The operation was aborted due to timeout'],
    ['ai_auth', 'AuthenticationError', '401 Incorrect API key provided.'],
    ['ai_auth', 'PermissionDeniedError', '403 Country, region, or territory not supported'],
    ['ai_auth', 'ApiError', google(400, 'INVALID_ARGUMENT', 'API key not valid. Please pass a valid API key.')],
    ['ai_auth', 'AccessDeniedException', "You don't have access to the model with the specified model ID."],
    ['ai_auth', 'AI_LoadAPIKeyError', 'OpenAI API key is missing.'],
    ['ai_context_length', 'context_length_exceeded', '400 Please reduce the length of the messages.'],
    ['ai_context_length', 'BadRequestError', anthropic(400, 'invalid_request_error', 'prompt is too long: 215000')],
    [
      'ai_context_length',
      'ApiError',
      google(400, 'INVALID_ARGUMENT', 'The input token count (12) exceeds the maximum'),
    ],
    ['ai_context_length', 'ValidationException', 'Input is too long for requested model.'],
    ['ai_content_filter', 'ContentFilterFinishReasonError', 'Could not parse response content'],
    ['ai_content_filter', 'BadRequestError', '400 The prompt triggered our content management policy.'],
    ['ai_invalid_request', 'BadRequestError', "400 Invalid value for 'timeout': must be a number."],
    ['ai_invalid_request', 'openai.NotFoundError', "Error code: 404 - {'error': {'message': 'No such model'}}"],
    ['ai_invalid_request', 'ValidationException', 'Malformed input request'],
    ['ai_invalid_request', 'AI_APICallError', 'The provided model identifier is invalid.'],
    ['ai_invalid_output', 'AI_NoObjectGeneratedError', 'No object generated: could not parse the response.'],
    [
      'ai_invalid_output',
      'LengthFinishReasonError',
      'Could not parse response content as the length limit was reached',
    ],
    ['ai_provider_error', 'InternalServerError', anthropic(529, 'overloaded_error', 'Overloaded')],
    ['ai_provider_error', 'APIConnectionError', 'Connection error.'],
    ['ai_provider_error', 'ServiceUnavailableException', 'Bedrock is unable to process your request.'],
    ['cancelled', 'APIUserAbortError', 'Request was aborted.'],
    ['cancelled', 'Error', 'Request was aborted.'],
    ['cancelled', 'asyncio.exceptions.CancelledError', undefined],
  ])('is %s for %s: %s', (cause, type, message) => {
    expect(causeOf(ask('Hello', 0, { thrown: { type, message } }))).toBe(cause);
  });

  test.each([
    [429, 'ai_rate_limit'],
    [401, 'ai_auth'],
    [408, 'ai_timeout'],
    [422, 'ai_invalid_request'],
    [503, 'ai_provider_error'],
  ])("with only the provider's status %i is %s", (status, cause) => {
    expect(causeOf(ask([], 0, { failed: '', 'http.response.status_code': status }))).toBe(cause);
  });

  test('keeps its cause on the agent that passes it on, but is an exception in own code', () => {
    const thrown = { type: 'AI_APICallError', message: 'Rate limit reached' };
    expect(causeOf(agent('helper', 0, { thrown }))).toBe('ai_rate_limit');
    expect(causeOf(span('answer', 0, { thrown }))).toBe('exception');
  });
});

test.each([
  ['a refusal with a success status', ask('Hi', 0, { finish: 'refusal', ok: true }), 'ai_content_filter'],
  ['a filtered reply', ask('Hi', 0, { finish: 'content_filter' }), 'ai_content_filter'],
  ['a stream that the user stopped', ask('Hi', 0, { finish: 'cancelled' }), 'cancelled'],
  ['a reply cut at its limit', ask('Hi', 0, { finish: 'length' }), undefined],
  ['a tool that threw', tool('find', 0, { thrown: BOOM }), 'tool_error'],
  ['a tool that was cancelled', tool('find', 0, { thrown: ABORT }), 'cancelled'],
  ['a tool with bad arguments', tool('find', 0, { thrown: { type: 'ZodError' } }), 'tool_invalid_input'],
  ['a clean tool with an error type', tool('find', 0, { 'error.type': 'tool_error' }), 'tool_error'],
  ['a clean tool with an error status', tool('find', 0, { ok: true, 'gen_ai.tool.status': 'error' }), 'tool_error'],
  ['a result with isError', tool('find', 0, { 'gen_ai.tool.call.result': { isError: true } }), 'tool_error'],
  ['a result without', tool('find', 0, { 'gen_ai.tool.call.result': { isError: false } }), undefined],
  ['a JSON-RPC code', mcp('find', 0, { thrown: BOOM, 'rpc.response.status_code': -32601 }), 'mcp_protocol_error'],
  ['invalid params', mcp('find', 0, { failed: '', 'rpc.response.status_code': -32602 }), 'tool_invalid_input'],
  ['exit code 0', cli('build', 0, 0), undefined],
  ['exit code 2, before an exception', cli('build', 0, 2, { thrown: BOOM }), 'cli_exit_nonzero'],
  ['exit code 130', cli('build', 0, 130), 'cli_interrupted'],
  ['exit code 143', cli('build', 0, 143), 'cli_interrupted'],
  ['an exception, before a 500', request(0, 500, { thrown: BOOM }), 'exception'],
  ['a 503, before a failed status', request(0, 503, { failed: '' }), 'http_5xx'],
  ['a 404', request(0, 404), 'http_4xx'],
  ['a redirect', request(0, 302), undefined],
  ['a failed status alone', span('sync', 0, { failed: '' }), 'status_error'],
  ['an exception with no status', span('sync', 0, { thrown: BOOM, failed: false }), 'exception'],
  ['an exception that was handled', span('sync', 0, { thrown: BOOM, ok: true }), undefined],
  ["a cancellation in an error's subject", span('pay', 0, { thrown: { type: 'OrderCancelledError' } }), 'exception'],
  ['a cause named by the app', span('sync', 0, { thrown: ABORT, 'spanfold.error.cause': 'ai_quota' }), 'ai_quota'],
  ['a named cause on a clean span', span('sync', 0, { 'spanfold.error.cause': 'tool_error' }), 'tool_error'],
  ['a named cause that is none', span('sync', 0, { thrown: BOOM, 'spanfold.error.cause': 'toString' }), 'exception'],
  ['a pause for a human', tool('approve', 0, { thrown: { type: 'langgraph.errors.GraphInterrupt' } }), undefined],
  ['a handoff to a parent graph', span('node', 0, { failed: 'ParentCommand(Command(goto=...))' }), undefined],
])('%s', (_, made, cause) => {
  expect(causeOf(made)).toBe(cause);
});

test('a stack trace inside the message gives the type and is left out of the message', () => {
  const message = 'No route\n\nRouteError: No route\n    at plan (/app/src/plan.js:3:9)';
  expect(span('graph', 0, { thrown: { message } }).error).toMatchObject({
    type: 'RouteError',
    message: 'No route',
    method: 'stack',
  });
});

test('a huge message is cut, and never in the middle of a character', () => {
  const { message } = span('sync', 0, { thrown: { message: `a${'😀'.repeat(500_000)}` } }).error;
  expect(message).toHaveLength(1000);
  expect(message.isWellFormed()).toBe(true);
});

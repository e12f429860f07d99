import type { SpanFacts } from '../../spans/facts.ts';
import type { Cause } from '../../spans/span-error.ts';
import { aiCause, isFromAiClient } from './ai-causes.ts';
import { httpCause, isCause } from './causes.ts';
import type { Symptoms } from './symptoms.ts';

type Rule = (facts: SpanFacts, symptoms: Symptoms) => Cause | undefined;

const INVALID_PARAMS = -32602;
/** 128 plus the number of SIGINT or SIGTERM. */
const INTERRUPTED_EXITS = [130, 143];

const CONTROL_FLOW =
  /\b(?:GraphInterrupt|NodeInterrupt|ParentCommand|GraphBubbleUp|InterruptException|CallDeferred|ApprovalRequired|ContinueAsNew(?:Error)?|Stop(?:Async)?Iteration|NEXT_REDIRECT)\b/;
const CANCELLED_NAME =
  /(?:^|[ .])(?:AbortError|APIUserAbortError|RequestAbortedError|ResponseAborted|Cancell?edError|OperationCanceledException|(?:Job)?CancellationException|GeneratorExit|ABORT_ERR|ERR_CANCELED|cancell?ed)(?: |$)/i;
const CANCELLED_MESSAGE =
  /^(?:(?:(?:this|the) )?(?:operation|request|stream) (?:was )?(?:aborted|cancell?ed)|(?:the )?user (?:aborted|cancell?ed)(?: (?:a|the) request)?|(?:aborted|cancell?ed) by (?:the )?user|context canceled|cancell?ed)\.?$/i;
const TIMED_OUT = /time.?out|timed.?out/i;
const INVALID_INPUT_NAME =
  /Invalid\w*(?:Input|Argument|Param)|invalid_(?:input|argument|param)|Validation|ZodError|ToolInputParsing/i;
const INVALID_INPUT_MESSAGE =
  /invalid (?:tool )?(?:input|arguments?|param)|(?:input|argument|type|parameter) validation|validation errors? for|did not match expected schema|(?:missing|unexpected) (?:\d+ )?(?:required|keyword) (?:positional )?(?:argument|param|propert|field)/i;

const wentWrong = ({ failed, threw }: Symptoms) => failed || threw;
const isAiCall = ({ role }: SpanFacts) => role === 'model' || role === 'embedding';

const cancellation: Rule = (facts, symptoms) => {
  if (facts.finish === 'cancelled') return 'cancelled';
  const aborted = CANCELLED_NAME.test(symptoms.names) || CANCELLED_MESSAGE.test(symptoms.message);
  // A deadline also aborts a request, and that is not the user's choice.
  return wentWrong(symptoms) && aborted && !TIMED_OUT.test(symptoms.message) ? 'cancelled' : undefined;
};

const refusal: Rule = (facts) =>
  isAiCall(facts) && (facts.finish === 'content_filter' || facts.finish === 'refusal')
    ? 'ai_content_filter'
    : undefined;

const failedAiCall: Rule = (facts, symptoms) => {
  const failed = wentWrong(symptoms) || httpCause(facts.http) !== undefined;
  const passedUp = (facts.role === 'agent' || facts.role === 'plumbing') && isFromAiClient(symptoms);
  return failed && (isAiCall(facts) || passedUp) ? aiCause(symptoms) : undefined;
};

const mcpErrorCode: Rule = ({ rpcCode }, symptoms) => {
  const code = rpcCode ?? (wentWrong(symptoms) ? Number(/^MCP error (-\d+)/.exec(symptoms.message)?.[1]) : 0);
  if (!code) return undefined;
  return code === INVALID_PARAMS ? 'tool_invalid_input' : 'mcp_protocol_error';
};

const exitCode: Rule = ({ exit }) => {
  if (!exit) return undefined;
  return INTERRUPTED_EXITS.includes(exit) ? 'cli_interrupted' : 'cli_exit_nonzero';
};

const failedTool: Rule = (facts, symptoms) => {
  if (facts.role !== 'tool' || !wentWrong(symptoms)) return undefined;
  return facts.tool?.invalid || facts.http === 400 || facts.http === 422
    ? 'tool_invalid_input'
    : toolCause(symptoms.names, symptoms.message);
};

const recordedException: Rule = (_, { threw }) => (threw ? 'exception' : undefined);
const httpStatus: Rule = ({ http }) => httpCause(http);
const failedStatus: Rule = (_, { failed }) => (failed ? 'status_error' : undefined);

/** An MCP or CLI call is a tool call too, so its code is read before the rule for all tools. */
const RULES = [
  cancellation,
  refusal,
  failedAiCall,
  mcpErrorCode,
  exitCode,
  failedTool,
  recordedException,
  httpStatus,
  failedStatus,
];

export const toolCause = (names: string, message: string): Cause =>
  INVALID_INPUT_NAME.test(names) || INVALID_INPUT_MESSAGE.test(message) ? 'tool_invalid_input' : 'tool_error';

const isControlFlow = ({ names, message }: Symptoms) =>
  CONTROL_FLOW.test(names) || CONTROL_FLOW.exec(message)?.index === 0;

/** The cause that the app names, else that of the first rule that applies. */
export function assignCause(facts: SpanFacts, symptoms: Symptoms): Cause | undefined {
  if (facts.cause && isCause(facts.cause)) return facts.cause;
  if (facts.benign || isControlFlow(symptoms)) return undefined;
  for (const rule of RULES) {
    const cause = rule(facts, symptoms);
    if (cause) return cause;
  }
  return undefined;
}

import { errorSettings } from '../../src/analysis/errors/settings.ts';
import { createNormaliser } from '../../src/analysis/normalise.ts';
import { analyseStretch, analysisSettings, createRules, splitStretches } from '../../src/analysis/stretch/index.ts';
import { TEXT_SIGNALS } from '../../src/analysis/text/conversation.ts';
import { attributeSettings } from '../../src/dialects/settings.ts';
import { Attributes } from '../../src/spans/attributes.ts';

export const T0 = Date.UTC(2026, 11, 10, 9);
export const MINUTE = 60;

export const normalise = createNormaliser({ attributes: attributeSettings.parse({}), errors: errorSettings.parse({}) });
const sourceIn = (environment) => ({
  resource: asText({ 'service.name': 'shop', 'deployment.environment.name': environment }),
  scopeName: 'app',
  scopeVersion: '',
});
const instant = (seconds) => ({ ms: Math.round(T0 + seconds * 1000), nanos: 0 });
const asText = (values) =>
  Attributes.from(
    Object.fromEntries(
      Object.entries(values).flatMap(([key, value]) =>
        value === undefined ? [] : [[key, typeof value === 'object' ? JSON.stringify(value) : String(value)]],
      ),
    ),
  );
let lastId = 0;

/** A span `at` seconds after T0. Options that are not named here are its attributes. */
export function span(name, at, options = {}) {
  const {
    took = 0.2,
    parent,
    kind = 1,
    thrown,
    failed = thrown?.message ?? (thrown && ''),
    ok,
    environment,
    ...attributes
  } = options;
  const exception = thrown && {
    'exception.type': thrown.type,
    'exception.message': thrown.message,
    'exception.stacktrace': thrown.stack,
  };
  const id = (++lastId).toString(16);
  const raw = {
    traceId: parent?.traceId ?? id.padStart(32, '0'),
    spanId: id.padStart(16, '0'),
    parentSpanId: parent?.spanId ?? '',
    traceState: '',
    name,
    kind,
    start: instant(at),
    end: instant(at + took),
    statusCode: ok ? 1 : typeof failed === 'string' ? 2 : 0,
    statusMessage: failed || '',
    attributes: asText(attributes),
    events: exception ? [{ name: 'exception', time: instant(at), attributes: asText(exception) }] : [],
    links: [],
    source: sourceIn(environment),
  };
  return { ...normalise(raw), raw };
}

const message = (role, content) => ({ role, parts: [{ type: 'text', content }] });

/** An AI call that is sent these messages from the user, with a reply between each two. */
export function ask(texts, at, { reply = 'Here you go.', finish = 'stop', role = 'user', ...options } = {}) {
  const input = [texts].flat().flatMap((text) => [message('assistant', 'Here you go.'), message(role, text)]);
  const answered = !options.thrown;
  return span('chat gpt-4o-mini', at, {
    took: 3,
    kind: 3,
    'gen_ai.operation.name': 'chat',
    'gen_ai.request.model': 'gpt-4o-mini',
    'gen_ai.usage.input_tokens': answered ? 100 : undefined,
    'gen_ai.usage.output_tokens': answered ? 10 : undefined,
    'gen_ai.response.finish_reasons': answered ? [finish] : undefined,
    'gen_ai.input.messages': input.length > 0 ? input.slice(1) : undefined,
    'gen_ai.output.messages': input.length > 0 && answered ? [message('assistant', reply)] : undefined,
    ...options,
  });
}

/** One AI call every 30 seconds, each re-sending the history. */
export const chat = (texts, from = 0, options = {}) =>
  texts.map((_, turn) => ask(texts.slice(0, turn + 1), from + 30 * turn, options));

export const agent = (name, at, options) =>
  span(`invoke_agent ${name}`, at, { 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.agent.name': name, ...options });

export const tool = (name, at, options) =>
  span(`execute_tool ${name}`, at, { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': name, ...options });

export const mcp = (name, at, options) =>
  span(`tools/call ${name}`, at, { kind: 2, 'mcp.method.name': 'tools/call', 'gen_ai.tool.name': name, ...options });

export const cli = (command, at, exit = 0, options = {}) =>
  span('shopctl', at, {
    'process.executable.name': 'shopctl',
    'process.exit.code': exit,
    'process.command_args': ['shopctl', command],
    ...options,
  });

export const request = (at, status, options) =>
  span('GET', at, { kind: 3, 'http.request.method': 'GET', 'http.response.status_code': status, ...options });

export const feedback = (type, at, options) => span('feedback', at, { 'spanfold.feedback.type': type, ...options });

/** Actions at uneven intervals, so that no timer is seen in them. */
export const actions = (names, from = 0, options = {}) =>
  names.map((name, n) => span(name, from + n * (n + 6), options));

export const BOOM = { type: 'RenderError', message: 'The widget has no layout' };
export const ABORT = { type: 'AbortError', message: 'This operation was aborted' };

/** Reads markers instead of meaning, so that these tests are of the rules alone: `NEW` and the names of signals. */
function readMarkers(turns) {
  const startsTask = (turn, position) => position === 0 || turn.user.includes('NEW');
  return {
    turns: turns.map((turn, position) => ({
      startsTask: startsTask(turn, position),
      signals: TEXT_SIGNALS.filter((name) => (name === 'error_or_tool_issue' ? turn.reply : turn.user).includes(name)),
    })),
    goals: turns.filter(startsTask).map((turn) => ({ summary: turn.user, category: 'writing' })),
  };
}

export const rulesWith = (settings = {}) => createRules(analysisSettings.parse(settings), readMarkers, () => 'lookup');
const DEFAULT_RULES = rulesWith();

export const analyse = (spans, { rules = DEFAULT_RULES, feedback = [] } = {}) =>
  analyseStretch({ sessionId: 's1', spans: spans.flat(), feedback }, rules);

export const tasksOf = (...spans) => analyse(spans).tasks;

export const split = (spans, settings = {}) => splitStretches(spans.flat(), analysisSettings.parse(settings));

import { describe, expect, test } from 'vitest';
import { createFactReader, identityKeys } from '../../src/dialects/index.ts';
import { attributeSettings } from '../../src/dialects/settings.ts';
import { CHAT, factsOf, inScope, onResource, usage } from '../runs/support.ts';
import { cli, mcp, span, tool } from '../stretch/made-up.ts';

describe('tokens', () => {
  const tokensOf = (attributes) => factsOf({ ...CHAT, ...attributes }).tokens;
  const spelled = (suffix, value) => ({ [`gen_ai.usage.${suffix}`]: value });
  const WRITE = [
    'cache_write.input_tokens',
    'cache_creation.input_tokens',
    'cache_creation_input_tokens',
    'cache_write_tokens',
  ];
  const READ = ['cache_read.input_tokens', 'cache_read_input_tokens', 'cache_read_tokens', 'input_cached_tokens'];

  test('every spelling of a cache count means the same, and two on one span count once', () => {
    for (const suffix of WRITE)
      expect(tokensOf({ ...usage(500, 1), ...spelled(suffix, 100) })).toEqual([500, 1, 0, 100]);
    for (const suffix of READ) expect(tokensOf({ ...usage(500, 1), ...spelled(suffix, 100) })).toEqual([500, 1, 100]);
    expect(tokensOf({ ...usage(500, 1), ...spelled(READ[0], 100), ...spelled(READ[1], 100) })).toEqual([500, 1, 100]);
  });

  test('a cache larger than the input, or a total that needs it, was counted apart', () => {
    expect(tokensOf({ ...usage(20, 5), ...spelled(READ[0], 80) })).toEqual([100, 5, 80]);
    expect(tokensOf({ ...usage(200, 5), ...spelled(READ[0], 80), ...spelled('total_tokens', 285) })).toEqual([
      280, 5, 80,
    ]);
    expect(tokensOf({ ...usage(200, 5), ...spelled(READ[0], 80), ...spelled('total_tokens', 205) })).toEqual([
      200, 5, 80,
    ]);
  });

  test('reasoning is part of the output, unless the total shows that it was left out', () => {
    const call = {
      'ai.operationId': 'ai.generateText.doGenerate',
      ...usage(10, '200'),
      'ai.usage.reasoningTokens': '120',
    };
    expect(factsOf(call).tokens).toEqual([10, 200]);
    expect(factsOf({ ...call, 'ai.usage.totalTokens': 330 }).tokens).toEqual([10, 320]);
  });

  test("Claude Code's bare keys leave the cache out of the input", () => {
    const counts = { input_tokens: 5000, output_tokens: 40, cache_read_tokens: 900, cache_creation_tokens: 95 };
    expect(factsOf(counts, 'claude_code.llm_request')).toMatchObject({ role: 'model', tokens: [5995, 40, 900, 95] });
  });

  test("the AI SDK 5's generateText has Anthropic's cache only in the provider's metadata", () => {
    const anthropic = { usage: { input_tokens: 900, cache_read_input_tokens: 300 }, cacheCreationInputTokens: 50 };
    const call = { 'ai.operationId': 'ai.generateText.doGenerate', 'ai.response.providerMetadata': { anthropic } };
    expect(factsOf({ ...call, ...usage(900, 7) }).tokens).toEqual([1250, 7, 300, 50]);
    expect(factsOf({ ...call, ...usage(1250, 7) }).tokens).toEqual([1250, 7, 300, 50]);
  });

  test("ADK's cache and thoughts are read from the response", () => {
    const usageMetadata = { cachedContentTokenCount: 60, thoughtsTokenCount: 8, totalTokenCount: 118 };
    const call = { ...usage(100, 10), 'gcp.vertex.agent.llm_response': { usageMetadata } };
    expect(factsOf(call, 'call_llm').tokens).toEqual([100, 18, 60]);
  });

  test.each(['NaN', '', 'null', '-5', 'Infinity', '1e300', 'many'])('a count of "%s" is unknown', (count) => {
    expect(tokensOf(usage(count, 7))).toEqual([0, 7]);
  });
});

describe('ids and stated facts', () => {
  test.each([
    ['0', '0'],
    ['9007199254740993', '9007199254740993'],
    [' s1 ', 's1'],
    ['', undefined],
    [' ', undefined],
  ])('the session id "%s" is %s', (id, session) => {
    expect(factsOf({ 'session.id': id }).session).toBe(session);
  });

  test('a field is read on the span, then on its resource', () => {
    const resource = {
      'session.id': 'shared',
      'spanfold.surface': 'cli',
      'spanfold.intent': 'Deploy',
      'user.id': 'u1',
    };
    expect(onResource(resource, span('a', 0, { 'session.id': 'own', 'user.id': ' ' })).facts).toEqual({
      role: 'app',
      session: 'own',
      user: 'u1',
      surface: 'cli',
      intent: 'Deploy',
    });
  });

  test('keys from the settings come first, for the facts and for partitioning', () => {
    const settings = attributeSettings.parse({ session: ['visit'], stage: ['funnel.step'] });
    const { raw } = span('a', 0, { 'session.id': 's1', visit: 'v1', 'funnel.step': 'share' });
    expect(createFactReader(settings)(raw)).toMatchObject({ session: 'v1', stage: 'share' });
    expect(identityKeys(settings).session.slice(0, 2)).toEqual(['visit', 'session.id']);
  });

  test("our keys are also read in an SDK's metadata", () => {
    const metadata = { 'ai.telemetry.metadata.spanfold.surface': 'web', 'ai.settings.context.chatId': 'c1' };
    expect(factsOf(metadata)).toMatchObject({ surface: 'web', chat: 'c1' });
  });

  test("a response's id is no chat, and a framework's default name is no agent", () => {
    expect(factsOf({ 'gen_ai.conversation.id': 'resp_0e32', 'gen_ai.agent.name': 'Strands Agents' })).toEqual({
      role: 'app',
    });
  });

  test('feedback, decisions and retrievals', () => {
    expect(factsOf({ 'spanfold.feedback.score': 0.9, 'spanfold.feedback.span_id': 'AB12' })).toMatchObject({
      role: 'feedback',
      feedback: { type: 'score', score: 0.9, spanId: 'ab12' },
    });
    expect(factsOf({ 'spanfold.decision.taken': 'small', 'spanfold.decision.score': 0.31 })).toMatchObject({
      role: 'decision',
      decision: { taken: 'small', score: 0.31 },
    });
    const documents = [{ score: 0.9 }, { score: 0.4 }];
    const retrieval = {
      'gen_ai.operation.name': 'retrieval',
      'gen_ai.request.top_k': 5,
      'gen_ai.retrieval.documents': documents,
    };
    expect(factsOf(retrieval).retrieval).toEqual({ requested: 5, returned: 2, minScore: 0.4 });
  });
});

describe('roles', () => {
  test.each([
    ['app', {}],
    ['app', { 'http.response.status_code': 200 }],
    ['app', { 'gen_ai.request.model': 'gpt-4o' }],
    ['plumbing', { 'http.request.method': 'GET' }],
    ['plumbing', { 'db.system.name': 'postgresql' }],
    ['plumbing', { 'gen_ai.operation.name': 'create_agent', 'gen_ai.request.model': 'gpt-4o' }],
    ['plumbing', { 'mcp.method.name': 'tools/list' }],
    ['model', { 'gen_ai.operation.name': 'infer', 'gen_ai.request.model': 'm' }],
    ['model', { 'llm.model_name': 'm', 'llm.token_count.prompt': 5 }],
    ['model', { 'langfuse.observation.type': 'generation' }],
    ['embedding', { 'gen_ai.request.model': 'amazon.titan-embed-text-v2:0', 'gen_ai.usage.input_tokens': 6 }],
    ['tool', { 'gen_ai.tool.name': 'lookup' }],
    ['tool', { 'langsmith.span.kind': 'TOOL' }],
  ])('%s: %j', (role, attributes) => {
    expect(factsOf(attributes).role).toBe(role);
  });

  test("a library's span is plumbing whatever its attributes", () => {
    expect(inScope('@opentelemetry/instrumentation-fs', span('readFile', 0)).facts.role).toBe('plumbing');
  });

  test("Logfire's templates and Langfuse's observations", () => {
    const logfire = { 'logfire.msg': 'x', name: 'lookup', input: '{"id":7}' };
    expect(factsOf(logfire, 'Function: {name}').tool).toMatchObject({ name: 'lookup', input: expect.any(Number) });
    expect(factsOf(logfire, 'Agent run: {name!r}')).toMatchObject({ role: 'agent', agent: 'lookup' });
    const response = { 'logfire.msg': 'x', response_data: { usage: { prompt_tokens: 9, completion_tokens: 2 } } };
    expect(factsOf(response, 'Chat Completion with {model}').tokens).toEqual([9, 2]);
    const details = { input: 20, input_cached_tokens: 10, output: 5, total: 35 };
    const generation = { 'langfuse.observation.type': 'generation', 'langfuse.observation.usage_details': details };
    expect(factsOf(generation).tokens).toEqual([30, 5, 10]);
  });
});

describe('tool calls', () => {
  const result = (value) => ({ 'gen_ai.tool.call.result': value });

  test.each([
    [{ 'error.type': 'tool_error' }, ''],
    [{ 'gen_ai.tool.status': 'error' }, ''],
    [result({ isError: true, content: [{ type: 'text', text: 'No such order' }] }), 'No such order'],
    [result({ isError: false, content: [] }), undefined],
    [result({ rows: [{ isError: true }] }), undefined],
    [result({ error: 'handled by the tool' }), undefined],
  ])('with a clean status and %j, the failure is %j', (attributes, failure) => {
    expect(tool('t', 0, { ok: true, ...attributes }).facts.failure).toBe(failure);
  });

  test("an MCP server's call has its error code and session; a client's stays in its agent's session", () => {
    const attributes = { 'mcp.session.id': 'm1', 'rpc.response.status_code': -32602 };
    expect(mcp('t', 0, attributes).facts).toMatchObject({
      kind: 'mcp',
      session: 'm1',
      rpcCode: -32602,
      tool: { invalid: true },
    });
    const { kind, session } = mcp('t', 0, { ...attributes, kind: 3 }).facts;
    expect([kind, session]).toEqual([undefined, undefined]);
  });

  test('MCP arguments are the same JSON-encoded or raw', () => {
    const input = (value) => mcp('t', 0, { 'mcp.request.argument.id': value }).facts.tool.input;
    expect(input('"A-17"')).toBe(input('A-17'));
    expect(input('A-18')).not.toBe(input('A-17'));
  });

  test.each([
    [['shopctl', '--verbose', 'deploy', 'prod'], 'shopctl deploy'],
    [['/usr/bin/node', '/opt/shopctl.js', 'status'], 'shopctl status'],
    [['deploy'], 'shopctl deploy'],
    [['shopctl', { toString: 1 }], 'shopctl {"toString":1}'],
    [['shopctl', '--help'], 'shopctl'],
  ])('the command %j is the tool "%s"', (args, name) => {
    expect(cli('', 0, 2, { 'process.command_args': args }).facts).toMatchObject({
      kind: 'cli',
      exit: 2,
      tool: { name },
    });
  });

  test('a process on the resource is no CLI call', () => {
    expect(onResource({ 'process.executable.name': 'node', 'process.exit.code': '0' }, span('a', 0)).facts.role).toBe(
      'app',
    );
  });
});

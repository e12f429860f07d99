import { describe, expect, test } from 'vitest';
import { ABORT, agent, analyse, BOOM, cli, MINUTE, mcp, span, tool } from '../stretch/made-up.ts';
import { asks, called, inScope, model, returns, runsOf, says } from './support.ts';

const QUESTION = says('user', 'Where is order 7?');
const ASK = asks(['c1', 'lookup', { id: 7 }]);
const ANSWER = says('assistant', 'It has shipped.');

describe("the app's own loop", () => {
  test('is one run although each round has a span of its own', () => {
    const loop = span('answer', 0, { took: 9 });
    const rounds = [0, 3, 6].map((at) => span('round', at, { parent: loop, took: 2 }));
    const calls = rounds.map((parent, n) => model(3 * n, { parent, finish: n < 2 ? 'tool_calls' : 'stop' }));
    const tools = [0, 1].map((n) => tool('t', 3 * n + 1, { parent: rounds[n] }));
    expect(runsOf(loop, rounds, calls, tools)).toMatchObject([
      { kind: 'traced', ai_calls: 3, tool_calls: 2, duration_ms: 9000, reason: 'completed' },
    ]);
  });

  test('is a run each time that it runs in one trace', () => {
    const root = span('batch', 0, { took: 30 });
    const loops = [0, 10].flatMap((at) => {
      const parent = span('answer', at, { parent: root, took: 5 });
      return [
        parent,
        model(at, { parent, finish: 'tool_calls' }),
        tool('t', at + 1, { parent }),
        model(at + 2, { parent, finish: 'stop' }),
      ];
    });
    expect(runsOf(root, loops)).toMatchObject([{ ai_calls: 2 }, { ai_calls: 2 }]);
  });

  test('whose root was never exported is one run with an unknown end', () => {
    const parent = span('never exported', 0);
    const spans = [
      model(0, { parent, finish: 'tool_calls' }),
      tool('t', 1, { parent }),
      model(2, { parent, finish: 'stop' }),
    ];
    expect(runsOf(spans)).toMatchObject([{ ai_calls: 2, tool_calls: 1, result: 'unknown' }]);
  });

  test('with no span around it is one run across traces', () => {
    const spans = [
      model(0, { input: [QUESTION], output: ASK }),
      tool('lookup', 1, called({ id: 7 }, 'c1')),
      model(2, { input: [QUESTION, ASK, returns('c1', 'ok')], output: ANSWER }),
    ];
    expect(runsOf(spans)).toMatchObject([
      { trace_id: spans[0].traceId, ai_calls: 2, tool_calls: 1, reason: 'completed' },
    ]);
  });

  test('takes the kind that the app states', () => {
    const parent = agent('a', 0, { 'spanfold.agent.kind': 'tool_loop_agent' });
    expect(runsOf(parent, tool('t', 0, { parent }))).toMatchObject([{ kind: 'tool_loop_agent' }]);
  });
});

describe('tools with no spans', () => {
  test('are read from the messages, once, and a call that got no result never ran', () => {
    const again = asks(['c2', 'lookup', { id: 8 }]);
    const history = [QUESTION, ASK, returns('c1', { error: 'No such order' })];
    const spans = [
      model(0, { input: [QUESTION], output: ASK }),
      model(2, { input: history, thrown: BOOM }),
      model(4, { input: history, output: again }),
      model(6, { input: [...history, again, returns('c2', 'ok')], output: asks(['c3', 'lookup', { id: 9 }]) }),
    ];
    expect(analyse(spans)).toMatchObject({ tool_calls: 2, failed_tool_calls: 1 });
    expect(runsOf(spans)).toMatchObject([{ kind: 'llm_wrapper', ai_calls: 4, repairs: 1, reason: 'max_turns' }]);
  });

  test('are read from the requests alone where outputs are not recorded', () => {
    const parent = span('answer', 0, { took: 4 });
    const spans = [
      model(0, { parent, input: [QUESTION] }),
      model(2, { parent, input: [QUESTION, ASK, returns('c1', 'ok')], finish: 'stop' }),
    ];
    expect(runsOf(parent, spans)).toMatchObject([{ kind: 'llm_wrapper', tool_calls: 1, reason: 'completed' }]);
  });

  test('are read from a whole input that OpenLLMetry wrote as one message', () => {
    const items = [{ role: 'user', content: 'Where is order 7?' }];
    const round = [
      { type: 'function_call', call_id: 'c1', name: 'lookup', arguments: '{"id":7}' },
      { type: 'function_call_output', call_id: 'c1', output: 'shipped' },
    ];
    const call = (at, input, reply) =>
      inScope(
        '@traceloop/instrumentation-openai',
        model(at, { input: [says('user', JSON.stringify(input))], output: says('assistant', reply), finish: 'stop' }),
      );
    const spans = [call(0, items, ''), call(2, [...items, ...round], 'Shipped.')];
    expect(spans[1].facts.message).toEqual({ text: 'Where is order 7?', turn: 1, resent: true });
    expect(runsOf(spans)).toMatchObject([{ kind: 'llm_wrapper', ai_calls: 2, tool_calls: 1, reason: 'completed' }]);
  });

  test('are not counted again when a traced function of another name ran them', () => {
    const parent = span('answer', 0, { took: 4 });
    const spans = [
      model(0, { parent, input: [QUESTION], output: ASK }),
      tool('findOrder', 1, { parent }),
      model(2, { parent, input: [QUESTION, ASK, returns('c1', 'ok')], output: ANSWER }),
    ];
    expect(runsOf(parent, spans)).toMatchObject([{ kind: 'traced', tool_calls: 1 }]);
  });
});

describe('subagents and layers', () => {
  test('an agent recorded beside the agent whose tool ran it is a subagent', () => {
    const root = span('workflow', 0, { took: 9 });
    const lead = agent('lead', 0, { parent: root, took: 9 });
    const helper = agent('helper', 2, { parent: root, took: 3 });
    const spans = [tool('delegate', 2, { parent: lead, took: 3 }), tool('search', 3, { parent: helper })];
    expect(runsOf(root, lead, helper, spans)).toMatchObject([{ agent: 'lead', tool_calls: 2 }]);
  });

  test("a tool's span, its MCP client's and the server's are one call, failed if any says so", () => {
    const parent = agent('a', 0, { took: 3 });
    const outer = tool('shop_lookup', 1, { parent });
    const client = mcp('lookup', 1, { parent: outer, kind: 3 });
    const server = mcp('lookup', 1, { parent: client, 'error.type': 'tool_error' });
    expect(runsOf(parent, outer, client, server)).toMatchObject([
      { kind: 'genai', tool_calls: 1, failed_tool_calls: 1 },
    ]);
  });

  test("a client's and a server's spans with no AI around them are one run of MCP calls", () => {
    const calls = [0, 5].map((at) => mcp('lookup', at, { kind: 3 }));
    expect(
      runsOf(
        calls,
        calls.map((parent, n) => mcp('lookup', 5 * n, { parent })),
      ),
    ).toMatchObject([{ kind: 'mcp', tool_calls: 2 }]);
  });

  test("an agent that an MCP tool runs is a run of its own, outside the caller's", () => {
    const served = mcp('research', 0, { took: 5 });
    const parent = agent('researcher', 0.1, { parent: served, took: 4 });
    const spans = [
      model(1, { parent, finish: 'tool_calls' }),
      tool('search', 2, { parent }),
      model(3, { parent, finish: 'stop' }),
    ];
    expect(runsOf(served, parent, spans)).toMatchObject([
      { kind: 'mcp', ai_calls: 0, tool_calls: 1, cost_usd: null },
      { kind: 'genai', agent: 'researcher', ai_calls: 2, tool_calls: 1, reason: 'completed' },
    ]);
  });
});

test('MCP and CLI calls are split into runs by chat, surface and a pause of ten minutes', () => {
  const runs = runsOf(
    mcp('a', 0),
    mcp('a', 1, { 'spanfold.chat.id': 'other' }),
    mcp('a', 2, { 'spanfold.surface': 'ide' }),
    cli('deploy', 3),
    mcp('a', 9 * MINUTE),
    mcp('a', 20 * MINUTE),
  );
  expect(runs.map((run) => `${run.kind} ${run.tool_calls} ${run.result}`)).toEqual([
    'mcp 2 unknown',
    'mcp 1 unknown',
    'mcp 1 unknown',
    'cli 1 unknown',
    'mcp 1 unknown',
  ]);
  expect(new Set(runs.map((run) => run.run_id)).size).toBe(5);
});

describe('repeats and repairs', () => {
  const counted = (...calls) => {
    const parent = agent('a', 0, { took: 60 });
    return runsOf(
      parent,
      calls.map(([args, thrown], at) => tool('t', at, { parent, thrown, ...called(args) })),
    )[0];
  };

  test('compare JSON by value', () => {
    expect(
      counted(['{"a":1,"b":[1,2]}'], ['{ "b": [1, 2.0], "a": 1 }'], ['{"a":1,"b":[2,1]}'], ['{"a":"1","b":[1,2]}'])
        .repeats,
    ).toBe(1);
  });

  test('a retry with the same input is a repeat, and the one after it a repair', () => {
    expect(counted([{ id: 1 }, BOOM], [{ id: 1 }, BOOM], [{ id: 2 }], [{ id: 3 }])).toMatchObject({
      repeats: 1,
      repairs: 1,
    });
  });

  test('a call with no recorded input is neither, and a cancelled call did not fail', () => {
    expect(counted([undefined, BOOM], [undefined], [{ id: 1 }, ABORT], [{ id: 2 }])).toMatchObject({
      repeats: 0,
      repairs: 0,
      failed_tool_calls: 1,
    });
  });

  test('a call asked for together with the failed one is no repair', () => {
    const parent = agent('a', 0, { took: 5 });
    const spans = [
      model(0, { parent, output: asks(['c1', 't', { id: 1 }], ['c2', 't', { id: 2 }]) }),
      tool('t', 1, { parent, thrown: BOOM, ...called({ id: 1 }, 'c1') }),
      tool('t', 2, { parent, ...called({ id: 2 }, 'c2') }),
    ];
    expect(runsOf(parent, spans)).toMatchObject([{ failed_tool_calls: 1, repairs: 0 }]);
  });
});

describe('the end of a run', () => {
  const ended = ({ last, top, toolOptions }) => {
    const parent = agent('a', 0, { took: 5, ...top });
    const spans = [parent, model(0, { parent, finish: 'tool_calls' }), tool('t', 1, { parent, ...toolOptions })];
    const [run] = runsOf(spans, last ? model(2, { parent, ...last }) : []);
    return `${run.result} ${run.reason}`;
  };
  const thrown = (type, message = '') => ({ thrown: { type, message } });

  test.each([
    ['completed completed', { last: { finish: 'end_turn' } }],
    ['completed completed', { last: { finish: 'stop' }, toolOptions: { thrown: BOOM } }],
    ['completed completed', { last: { output: asks(['c9', 'final_result', {}]), finish: 'tool_calls' } }],
    ['completed handoff', { toolOptions: { 'gen_ai.tool.name': 'transfer_to_agent' } }],
    ['failed max_turns', {}],
    ['failed max_turns', { top: thrown('MaxTurnsExceeded') }],
    ['failed max_budget', { top: thrown('UsageLimitExceeded', 'Exceeded the total_tokens_limit of 10') }],
    ['failed context_length', { last: thrown('context_length_exceeded') }],
    ['failed max_output_tokens', { last: { finish: 'MAX_TOKENS' } }],
    ['failed refusal', { last: { finish: 'refusal' } }],
    ['failed content_filter', { last: { finish: 'SAFETY' } }],
    ['failed tool_error', { toolOptions: { thrown: BOOM } }],
    ['failed error', { last: thrown('RateLimitError') }],
    ['failed error', { last: { finish: 'stop' }, top: { thrown: BOOM } }],
    ['failed user_abort', { last: { thrown: ABORT } }],
    ['failed user_abort', { toolOptions: { thrown: ABORT } }],
    ['unknown unknown', { last: {} }],
    ['unknown unknown', { top: thrown('langgraph.errors.GraphInterrupt') }],
  ])('is %s for %j', (expected, scenario) => {
    expect(ended(scenario)).toBe(expected);
  });

  test("is not decided by a subagent's own end", () => {
    const top = agent('a', 0, { took: 9 });
    const delegate = tool('delegate', 1, { parent: top, took: 3 });
    const helper = agent('b', 1, { parent: delegate, took: 3, ...thrown('MaxTurnsExceeded') });
    const calls = [
      model(0, { parent: top }),
      model(2, { parent: helper, finish: 'length' }),
      model(5, { parent: top, finish: 'stop' }),
    ];
    expect(runsOf(top, delegate, helper, calls)).toMatchObject([{ reason: 'completed', ai_calls: 3 }]);
  });
});

import { calcPrice } from '@pydantic/genai-prices';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createPriceList } from '../../src/analysis/calls/index.ts';
import { agent, analyse, BOOM, rulesWith, span, T0, tool } from '../stretch/made-up.ts';
import { model, usage } from './support.ts';

const CACHE_READ = 'gen_ai.usage.cache_read.input_tokens';
const SONNET = { 'gen_ai.request.model': 'claude-sonnet-4-5' };

describe('each request counts once', () => {
  test('an agent span that repeats the total of its calls adds nothing', () => {
    const top = agent('a', 0, { took: 5, ...usage(90, 9) });
    const wrapper = span('step', 0, { parent: top, took: 5 });
    const inside = { parent: wrapper };
    const spans = [
      top,
      wrapper,
      model(0, { ...inside, ...usage(40, 4) }),
      tool('t', 1, inside),
      model(2, { ...inside, ...usage(50, 5) }),
    ];
    const totals = { ai_calls: 2, input_tokens: 90, output_tokens: 9 };
    expect(analyse(spans)).toMatchObject({ ...totals, runs: [totals] });
  });

  test("an agent span's running total is not believed over its calls", () => {
    const spans = [1, 2, 3].flatMap((turn) => {
      const top = agent('a', turn * 10, { took: 2, ...usage(100 * turn, 0) });
      return [top, model(turn * 10, { parent: top })];
    });
    expect(analyse(spans).input_tokens).toBe(300);
  });

  test("an agent span's usage counts, at its calls' price, when they have none", () => {
    const top = agent('a', 0, { took: 2, ...usage(1000, 100) });
    const stretch = analyse([top, model(0, { parent: top, ...usage(undefined, undefined) })]);
    expect(stretch).toMatchObject({ ai_calls: 1, input_tokens: 1000, output_tokens: 100 });
    expect(stretch.cost_usd).toBeCloseTo((1000 * 0.15 + 100 * 0.6) / 1e6, 12);
  });

  test('of two nested layers, the one that knows the cache sets the price', () => {
    const outer = model(0, { ...usage(1000, 50), [CACHE_READ]: 0 });
    const stretch = analyse([outer, model(0, { parent: outer, ...usage(1000, 50), [CACHE_READ]: 800 })]);
    expect(stretch).toMatchObject({ ai_calls: 1, input_tokens: 1000, output_tokens: 50 });
    expect(stretch.cost_usd).toBeCloseTo((200 * 0.15 + 800 * 0.075 + 50 * 0.6) / 1e6, 12);
  });

  test('two instrumentations side by side are one request, and two parallel requests are two', () => {
    const parent = span('handle', 0, { took: 3 });
    const callback = { ...model(0, { parent, took: 1.1 }), name: 'ChatOpenAI' };
    expect(analyse([parent, callback, model(0.05, { parent })])).toMatchObject({ ai_calls: 1, input_tokens: 100 });
    expect(analyse([parent, model(0, { parent }), model(0, { parent })])).toMatchObject({
      ai_calls: 2,
      input_tokens: 200,
    });
  });

  test("retries under a framework's span are each a request, and its usage is not added again", () => {
    const parent = model(0, { took: 3 });
    const refused = model(0, { parent, thrown: BOOM, ...usage(undefined, undefined) });
    expect(analyse([parent, refused, model(2, { parent })])).toMatchObject({ ai_calls: 2, input_tokens: 100 });
  });

  test('a span around several requests is none itself', () => {
    const parent = model(0, { took: 3, ...usage(200, 20) });
    expect(analyse([parent, model(0, { parent }), model(2, { parent })])).toMatchObject({
      ai_calls: 2,
      input_tokens: 200,
    });
  });

  test('an embedding adds its cost once, and no call and no tokens', () => {
    const embedding = {
      'gen_ai.operation.name': 'embeddings',
      'gen_ai.request.model': 'text-embedding-3-small',
      ...usage(1000, 0),
    };
    const outer = span('embed', 0, embedding);
    const stretch = analyse([outer, span('embed', 0, { parent: outer, ...embedding }), model(1)]);
    expect(stretch).toMatchObject({ ai_calls: 1, input_tokens: 100 });
    expect(stretch.cost_usd).toBeCloseTo((1000 * 0.02 + 100 * 0.15 + 10 * 0.6) / 1e6, 12);
  });

  test('model spans alone make AI calls and no run', () => {
    const request = (at) =>
      span('claude_code.llm_request', at, { model: 'claude-sonnet-4-5', input_tokens: 5, output_tokens: 40 });
    expect(analyse([0, 5, 10].map(request))).toMatchObject({ ai_calls: 3, output_tokens: 120, runs: [] });
  });
});

describe('cost', () => {
  test('cached tokens are priced at their own rates, out of the input', () => {
    const cache = { [CACHE_READ]: 900, 'gen_ai.usage.cache_write.input_tokens': 60 };
    const stretch = analyse([model(0, { ...SONNET, ...usage(1000, 0), ...cache })]);
    expect(stretch.input_tokens).toBe(1000);
    expect(stretch.cost_usd).toBeCloseTo((40 * 3 + 900 * 0.3 + 60 * 3.75) / 1e6, 12);
  });

  test('one call with no price hides the cost, until the settings give one', () => {
    const spans = [model(0), model(2, { 'gen_ai.request.model': 'house-7b-2026-01-31' })];
    expect(analyse(spans)).toMatchObject({ cost_usd: null, input_tokens: 200 });
    const rules = rulesWith({
      prices: { models: { 'house-7b': { input: 1, output: 2 }, 'gpt-4o-mini': { input: 0 } } },
    });
    expect(analyse(spans, { rules }).cost_usd).toBeCloseTo(120 / 1e6, 12);
  });

  const prices = createPriceList({ models: {} });

  test.each([
    ['gpt-4o-2024-08-06', 'azure.ai.openai'],
    ['gpt-4o', 'openai.responses'],
    ['gpt-4.1-mini', 'gemini'],
    ['anthropic/claude-sonnet-4', ''],
    ['mistral/mistral-small-latest', ''],
    ['models/gemini-2.5-flash', 'google.generative-ai'],
    ['us.anthropic.claude-sonnet-4-6', 'anthropic'],
    ['bedrock/us.anthropic.claude-3-5-haiku-20241022-v1:0', ''],
    ['text-embedding-3-small', ''],
  ])('%s from "%s" has a price', (name, provider) => {
    expect(prices({ model: name, provider, tokens: [1000, 10], timeMs: T0 })).toBeGreaterThan(0);
  });

  test("cached rates give the price library's own result, with tiers, dates and times of day", () => {
    const models = fc.constantFrom('gpt-4o-mini', 'claude-sonnet-4-5', 'gemini-2.5-pro', 'o3', 'deepseek-chat');
    const count = fc.oneof(fc.nat(300_000), fc.constantFrom(0, 200_000, 200_001));
    const time = fc.integer({ min: Date.UTC(2025, 0), max: T0 });
    fc.assert(
      fc.property(models, count, count, count, count, time, (name, fresh, output, read, write, timeMs) => {
        const input = fresh + read + write;
        const used = { input_tokens: input, output_tokens: output, cache_read_tokens: read, cache_write_tokens: write };
        expect(prices({ model: name, provider: '', tokens: [input, output, read, write], timeMs })).toBeCloseTo(
          calcPrice(used, name, { timestamp: new Date(timeMs) }).total_price,
          9,
        );
      }),
      { seed: 3, numRuns: 500 },
    );
  });
});

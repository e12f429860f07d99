import type { SpanFacts, Tokens } from '../../spans/facts.ts';
import { byStart, type SpanNode } from '../tree/index.ts';
import { findLayers, type Layers } from './model-layers.ts';
import type { PriceList } from './prices.ts';
import { roleOf } from './scopes.ts';
import type { AiCall, Scopes } from './types.ts';

const NONE: readonly never[] = [];

export function findAiCalls(nodes: readonly SpanNode[], scopes: Scopes, prices: PriceList): AiCall[] {
  const calls = findLayers(nodes, scopes).map((layers) => toCall(layers, scopes, prices));
  lendAgentMessages(calls, scopes);
  const standIns = agentStandIns(nodes, calls, scopes, prices);
  return standIns.length === 0 ? calls : calls.concat(standIns).sort((a, b) => byStart(a.node, b.node));
}

const cached = (tokens: Tokens) => (tokens[2] ?? 0) + (tokens[3] ?? 0);

function toCall(layers: Layers, scopes: Scopes, prices: PriceList): AiCall {
  const node = layers[0];
  let facts = node.span.facts;
  let error = node.span.error;
  for (let position = 1; position < layers.length; position++) {
    const { span } = layers[position] as SpanNode;
    facts = mergeFacts(facts, span.facts);
    error = span.error ?? error;
  }
  const { model = '', provider = '', tokens = [0, 0], role } = facts;
  const within = scopes.within[node.index];
  return {
    kind: role === 'agent' || role === 'embedding' ? role : 'model',
    node,
    layers,
    within,
    error,
    model,
    agent: scopes.agent[node.index] as string,
    inputTokens: tokens[0],
    outputTokens: tokens[1],
    cacheReadTokens: tokens[2] ?? 0,
    cacheWriteTokens: tokens[3] ?? 0,
    cost: prices({ model, provider, tokens, timeMs: node.startMs, stated: facts.cost }),
    finish: facts.finish,
    facesUser: !within && !facts.decides && role !== 'embedding' && !scopes.subagents.has(node),
    message: facts.message,
    systemOnly: facts.systemOnly === true && !facts.message,
    reply: facts.reply ?? '',
    asked: facts.asked ?? NONE,
    results: facts.results ?? NONE,
  };
}

/** The framework's span knows the conversation best, and the provider's the model and its usage. */
function mergeFacts(outer: SpanFacts, inner: SpanFacts): SpanFacts {
  const [a, b] = [outer.tokens, inner.tokens];
  const fuller = a && b ? (cached(a) > cached(b) ? a : b) : (a ?? b);
  return {
    ...inner,
    ...outer,
    model: inner.model ?? outer.model,
    provider: inner.provider ?? outer.provider,
    tokens: fuller && [fuller[0], Math.max(a?.[1] ?? 0, b?.[1] ?? 0), fuller[2], fuller[3]],
    finish:
      outer.finish === 'stop' && inner.finish && inner.finish !== 'tools'
        ? inner.finish
        : (outer.finish ?? inner.finish),
  };
}

/** Where only the agent's span records the prompt, its first call brings that message and the others re-send it. */
function lendAgentMessages(calls: readonly AiCall[], scopes: Scopes): void {
  const asked = new Set<SpanNode>();
  for (const call of calls) {
    const agent = scopes.topAgent[call.node.index];
    const message = agent?.span.facts.message;
    if (!agent || !message || !call.facesUser) continue;
    if (!call.message) {
      call.message = asked.has(agent) ? { ...message, resent: true } : message;
      call.systemOnly = false;
    }
    asked.add(agent);
  }
}

/** An agent span's usage counts only when no call below it has any, and its message only when it has no calls. */
function agentStandIns(nodes: readonly SpanNode[], calls: readonly AiCall[], scopes: Scopes, prices: PriceList) {
  const usageBelow = new Uint8Array(nodes.length);
  const turnBelow = new Uint8Array(nodes.length);
  const modelBelow = new Array<string | undefined>(nodes.length);
  for (const call of calls) {
    if (call.kind !== 'model') continue;
    if (call.inputTokens + call.outputTokens > 0) usageBelow[call.node.index] = 1;
    if (call.facesUser) turnBelow[call.node.index] = 1;
    const agent = scopes.topAgent[call.node.index];
    if (agent && call.model) modelBelow[agent.index] = call.model;
  }

  const standIns: AiCall[] = [];
  for (let index = nodes.length - 1; index >= 0; index--) {
    const node = nodes[index] as SpanNode;
    if (roleOf(node) === 'agent') {
      const { facts } = node.span;
      const hasUsage = !usageBelow[index] && (facts.tokens ?? facts.cost) !== undefined;
      const hasTurn = !turnBelow[index] && facts.message !== undefined && !scopes.within[index];
      if (hasUsage || hasTurn) {
        const model = facts.model ?? modelBelow[index] ?? '';
        const call = toCall([node], scopes, (usage) => (hasUsage ? prices({ ...usage, model }) : 0));
        const noUsage = hasUsage ? {} : { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };
        standIns.push({ ...call, ...noUsage, model, facesUser: call.facesUser && !turnBelow[index] });
        if (hasUsage) usageBelow[index] = 1;
        if (call.facesUser) turnBelow[index] = 1;
      }
    }
    if (!node.parent) continue;
    if (usageBelow[index]) usageBelow[node.parent.index] = 1;
    if (turnBelow[index]) turnBelow[node.parent.index] = 1;
  }
  return standIns;
}

import type { SpanNode } from '../tree/index.ts';
import type { Scopes } from './types.ts';

export const roleOf = (node: SpanNode) => node.span.facts.role;

export function findScopes(nodes: readonly SpanNode[]): Scopes {
  const subagents = findSubagents(nodes);
  const delegates = (node: SpanNode) => roleOf(node) === 'tool' || subagents.has(node);

  const holdsCalls = new Uint8Array(nodes.length);
  for (let index = nodes.length - 1; index >= 0; index--) {
    const node = nodes[index] as SpanNode;
    if (roleOf(node) === 'model') holdsCalls[index] = 1;
    if (holdsCalls[index] && node.parent && !delegates(node)) holdsCalls[node.parent.index] = 1;
  }

  const perSpan = <Value>() => new Array<Value>(nodes.length);
  const scopes: Scopes = { within: perSpan(), topAgent: perSpan(), loop: perSpan(), agent: perSpan(), subagents };
  for (const node of nodes) {
    const { parent, index } = node;
    const within = parent && (delegates(parent) ? parent : scopes.within[parent.index]);
    const isLoop = parent && (holdsCalls[parent.index] || roleOf(parent) === 'agent' || roleOf(parent) === 'tool');
    const delegated = parent && (within || subagents.has(node));
    scopes.within[index] = within;
    scopes.topAgent[index] = (parent && scopes.topAgent[parent.index]) ?? (roleOf(node) === 'agent' ? node : undefined);
    scopes.loop[index] = isLoop ? parent : parent && scopes.loop[parent.index];
    scopes.agent[index] = delegated ? (scopes.agent[parent.index] as string) : node.agent;
  }
  return scopes;
}

/**
 * An agent is a subagent inside a tool, or inside an agent that calls a model itself and did not hand off.
 * The other agents inside an agent take over from it, or are the steps of a workflow.
 */
function findSubagents(nodes: readonly SpanNode[]): Set<SpanNode> {
  if (!nodes.some((node) => node.parent && roleOf(node) === 'agent')) return new Set();
  const owners = new Array<SpanNode | undefined>(nodes.length);
  const nested: SpanNode[] = [];
  const callsModel = new Uint8Array(nodes.length);
  const handsOff = new Uint8Array(nodes.length);
  for (const node of nodes) {
    const { parent } = node;
    const owner = parent && (roleOf(parent) === 'agent' || roleOf(parent) === 'tool' ? parent : owners[parent.index]);
    owners[node.index] = owner;
    if (!owner) continue;
    if (roleOf(node) === 'agent') nested.push(node);
    if (roleOf(node) === 'model') callsModel[owner.index] = 1;
    if (node.span.facts.handoff) handsOff[owner.index] = 1;
  }
  return new Set(
    nested.filter((agent) => {
      const owner = owners[agent.index] as SpanNode;
      return roleOf(owner) === 'tool' || (callsModel[owner.index] && !handsOff[owner.index]);
    }),
  );
}

import { sortInPlace } from '../../collections/sort-in-place.ts';
import type { ToolFacts } from '../../spans/facts.ts';
import { byStart, covers, type SpanNode } from '../tree/index.ts';
import { roleOf } from './scopes.ts';
import type { Scopes, ToolCall } from './types.ts';

const UNNAMED: ToolFacts = { name: '' };
const toolFacts = (node: SpanNode): ToolFacts => node.span.facts.tool ?? UNNAMED;

const fromOutside = ({ span }: SpanNode) => span.facts.kind === 'mcp' || span.facts.kind === 'cli';

/** The tool calls that have spans, in start order, not yet tied to the AI calls that asked for them. */
export function findToolSpans(nodes: readonly SpanNode[], scopes: Scopes): ToolCall[] {
  const calls: ToolCall[] = [];
  const callOf = new Array<ToolCall | undefined>(nodes.length);
  const byId = new Map<number, ToolCall>();
  for (const node of nodes) {
    if (roleOf(node) !== 'tool') continue;
    const { id } = toolFacts(node);
    const within = scopes.within[node.index];
    const outer = within && callOf[within.index];
    const twin = id === undefined ? undefined : byId.get(id);
    let call = outer && isSameCall(outer, node) ? outer : twin && isTwin(twin, node) ? twin : undefined;
    // A program that a tool runs, or a server that it calls, is that tool's work.
    if (!call && outer && fromOutside(node)) continue;
    if (!call) {
      call = newCall(node, scopes);
      calls.push(call);
    }
    addLayer(call, node);
    callOf[node.index] = call;
    if (id !== undefined) byId.set(id, call);
  }
  return sortInPlace(calls, (a, b) => byStart(a.anchor, b.anchor));
}

export function callId(call: ToolCall): number | undefined {
  let id: number | undefined;
  for (const layer of call.layers) id ??= toolFacts(layer).id;
  return id;
}

function isSameCall(outer: ToolCall, node: SpanNode): boolean {
  const { id, name, input } = toolFacts(node);
  const outerId = toolFacts(outer.anchor).id;
  if (id !== undefined && outerId !== undefined) return id === outerId;
  if (name === '' || fromOutside(node)) return outer.name.endsWith(name);
  return outer.name.endsWith(name) && (outer.layers.length === 1 || input === outer.input);
}

/** Two instrumentations can record one call side by side. Some providers number their ids, so the times must agree too. */
const isTwin = ({ anchor }: ToolCall, node: SpanNode): boolean =>
  anchor.span.name !== node.span.name &&
  toolFacts(anchor).name === toolFacts(node).name &&
  (covers(anchor, node) || covers(node, anchor));

function newCall(node: SpanNode, scopes: Scopes): ToolCall {
  const { kind } = node.span.facts;
  return {
    node,
    layers: [],
    within: scopes.within[node.index],
    anchor: node,
    via: (kind === 'mcp' || kind === 'cli') && !scopes.topAgent[node.index] ? kind : 'agent',
    name: toolFacts(node).name,
    input: undefined,
    startMs: node.startMs,
    endMs: node.endMs,
    status: 'ok',
    invalid: false,
    handoff: false,
    askedBy: undefined,
    request: -1,
    readBy: undefined,
  };
}

function addLayer(call: ToolCall, node: SpanNode): void {
  const { error, facts } = node.span;
  const { input, invalid, pending } = toolFacts(node);
  call.layers.push(node);
  call.input ??= input;
  call.invalid ||= invalid === true || error?.cause === 'tool_invalid_input';
  call.handoff ||= facts.handoff === true;
  if (pending) call.status = 'pending';
  else if (error && call.status === 'ok') call.status = error.cause === 'cancelled' ? 'cancelled' : 'failed';
}

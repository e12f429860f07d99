import { addTo } from '../../collections/group-by.ts';
import { sortInPlace } from '../../collections/sort-in-place.ts';
import { byStart, contains, covers, type SpanNode } from '../tree/index.ts';
import { roleOf } from './scopes.ts';
import type { Scopes } from './types.ts';

/** The spans that recorded one request, outermost first. */
export type Layers = [SpanNode, ...SpanNode[]];

/** How many of the requests that started last are compared with a new one, which keeps the work linear. */
const MAX_COMPARED = 8;

/** Groups model and embedding spans by the request that they record, in start order. */
export function findLayers(nodes: readonly SpanNode[], scopes: Scopes): Layers[] {
  const recorders = new Array<SpanNode | undefined>(nodes.length);
  const inner = new Map<SpanNode, SpanNode[]>();
  const waiting: Layers[] = [];
  for (const node of nodes) {
    const role = roleOf(node);
    const outer = node.parent && recorders[node.parent.index];
    const isRequest = role === 'model' || role === 'embedding';
    recorders[node.index] = isRequest ? node : role === 'agent' || role === 'tool' ? undefined : outer;
    if (!isRequest) continue;
    if (outer && mayWrap(outer, node)) addTo(inner, outer, node);
    else waiting.push([node]);
  }

  const requests = inner.size > 0 ? addInnerLayers(waiting, inner) : waiting;
  return mergeTwins(sortInPlace(requests, byInnermostStart), scopes);
}

/** Takes `waiting`, the outermost spans, down through the spans that each one wraps. */
function addInnerLayers(waiting: Layers[], inner: ReadonlyMap<SpanNode, SpanNode[]>): Layers[] {
  const requests: Layers[] = [];
  for (let layers = waiting.pop(); layers; layers = waiting.pop()) {
    const below = inner.get(innermost(layers));
    if (!below) {
      requests.push(layers);
    } else if (below.length === 1) {
      layers.push(below[0] as SpanNode);
      waiting.push(layers);
    } else {
      // Several requests under one span are retries or a loop. What it adds is about the last, unless it is their sum.
      const sums = below.filter((node) => node.span.facts.tokens).length > 1;
      const last = below.pop() as SpanNode;
      for (const node of below) waiting.push([node]);
      if (!sums) layers.push(last);
      waiting.push(sums ? [last] : layers);
    }
  }
  return requests;
}

const innermost = (layers: Layers): SpanNode => layers[layers.length - 1] as SpanNode;

/** A wrapper starts before its failed first attempts, so the innermost span orders requests. */
const byInnermostStart = (a: Layers, b: Layers): number => byStart(innermost(a), innermost(b));

function sameModel({ span: a }: SpanNode, { span: b }: SpanNode): boolean {
  const [first, second] = [a.facts.model ?? '', b.facts.model ?? ''];
  return first.includes(second) || second.includes(first);
}

/** A call to another model with other usage, such as a guardrail's, is a request of its own. */
function mayWrap(outer: SpanNode, node: SpanNode): boolean {
  if (roleOf(outer) !== roleOf(node)) return false;
  const [a, b] = [outer.span.facts.tokens, node.span.facts.tokens];
  return !a || !b || a[0] === b[0] || a[1] === b[1] || sameModel(outer, node);
}

/** A framework's callback and the provider's SDK often record one request side by side, not one inside the other. */
function mergeTwins(requests: readonly Layers[], scopes: Scopes): Layers[] {
  const merged: Layers[] = [];
  for (const layers of requests) {
    let twin: Layers | undefined;
    for (let at = merged.length - 1; !twin && at >= 0 && at >= merged.length - MAX_COMPARED; at--) {
      const earlier = merged[at] as Layers;
      if (areTwins(earlier[0], layers[0]) && !earlier.some(({ span }) => span.name === layers[0].span.name)) {
        twin = earlier;
      }
    }
    if (!twin) merged.push(layers);
    // The one that an agent or tool holds knows where the request belongs.
    else if (scopes.loop[layers[0].index] && !scopes.loop[twin[0].index]) twin.unshift(layers[0]);
    else twin.push(layers[0]);
  }
  return merged;
}

function areTwins(a: SpanNode, b: SpanNode): boolean {
  const first = a.span.facts;
  const second = b.span.facts;
  if (!first.tokens || first.tokens[0] !== second.tokens?.[0] || first.tokens[1] !== second.tokens[1]) return false;
  if (first.decides !== second.decides || contains(a, b) || !sameModel(a, b)) return false;
  return covers(a, b) || covers(b, a);
}

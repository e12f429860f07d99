import type { AiCall, ToolCall } from '../calls/index.ts';
import { operationName } from '../errors/index.ts';
import type { SpanNode } from '../tree/index.ts';
import { flatten, isCutOff, modelDuration } from './outline.ts';
import type { Entry } from './types.ts';

export type ShapeKind = 'model' | 'tool' | 'subagent' | 'embedding' | 'retrieval' | 'decision' | 'failure';

/** One step of a run as far as it shows with content capture off. */
export interface ShapeStep {
  ref: string;
  kind: ShapeKind;
  name: string;
  /** Null when no span timed it. */
  durationMs: number | null;
  /** `''` when it went well, else `failed`, `invalid`, `cut`, `cancelled` or `pending`. For a decision, the branch taken. */
  state: string;
  /** A model's output tokens, a retrieval's chunks or a decision's score. */
  size: number | null;
  /** The chunks that a retrieval asked for, or a decision's threshold. */
  limit: number | null;
}

type Stored = [ref: string, ShapeKind, name: string, ms: number | null, state?: string, size?: number, limit?: number];

export function encodeShape(entries: readonly Entry[]): string {
  const flat = flatten(entries);
  const lastTools = new Map<number, ToolCall>();
  for (const entry of flat) {
    if (entry.kind === 'tool' && entry.call.askedBy) lastTools.set(entry.call.askedBy.node.index, entry.call);
  }
  const steps: Stored[] = [];
  for (const entry of flat) {
    const step = toStored(entry, lastTools);
    if (step) steps.push(step);
    // A tool can state what it retrieved on its own span.
    const node = entry.kind === 'tool' ? entry.call.node : undefined;
    if (node?.span.facts.retrieval) steps.push(otherStep(entry.ref, node, null));
  }
  return JSON.stringify(steps);
}

export const decodeShape = (shape: string): ShapeStep[] =>
  (JSON.parse(shape || '[]') as Stored[]).map(([ref, kind, name, durationMs, state, size, limit]) => ({
    ref,
    kind,
    name,
    durationMs,
    state: state ?? '',
    size: size ?? null,
    limit: limit ?? null,
  }));

const rounded = (ms: number) => (ms < 100 ? Math.round(ms * 10) / 10 : Math.round(ms));
const durationOf = (node: SpanNode | undefined) => (node?.timed ? rounded(node.endMs - node.startMs) : null);

function toStored(entry: Entry, lastTools: ReadonlyMap<number, ToolCall>): Stored | undefined {
  const { ref } = entry;
  switch (entry.kind) {
    case 'model': {
      const { call } = entry;
      const durationMs = call.node.timed ? rounded(modelDuration(call)) : null;
      return [
        ref,
        'model',
        call.model,
        durationMs,
        modelState(call, lastTools.get(call.node.index)),
        call.outputTokens,
      ];
    }
    case 'tool': {
      const { name, layers, status, invalid } = entry.call;
      // An outer span may include the wait for a person's permission.
      const node = layers.at(-1);
      if (status === 'ok' && !invalid) return [ref, 'tool', name, durationOf(node)];
      return [ref, 'tool', name, durationOf(node), invalid ? 'invalid' : status];
    }
    case 'subagent':
      return [ref, 'subagent', entry.node.span.facts.agent ?? '', null];
    case 'other':
      return otherStep(ref, entry.node, durationOf(entry.node));
    default:
      return undefined;
  }
}

function modelState(call: AiCall, lastTool: ToolCall | undefined): string {
  if (call.error) return call.error.cause === 'cancelled' ? 'cancelled' : 'failed';
  // With content capture off, only the tool call that then failed shows that one was being written.
  if (call.asked.length === 0) return lastTool && isCutOff(call, -1, lastTool) ? 'cut' : '';
  const last = call.asked.length - 1;
  return isCutOff(call, last, lastTool?.request === last ? lastTool : undefined) ? 'cut' : '';
}

function otherStep(ref: string, { span }: SpanNode, durationMs: number | null): Stored {
  const { role, model, decision, retrieval } = span.facts;
  const name = operationName(span.name);
  const state = span.error ? 'failed' : '';
  if (role === 'embedding') return [ref, 'embedding', model ?? name, durationMs, state];
  if (retrieval) return [ref, 'retrieval', name, durationMs, state, retrieval.returned, retrieval.requested];
  if (decision) return [ref, 'decision', name, null, decision.taken, decision.score, decision.threshold];
  return [ref, 'failure', name, null, state];
}

import { sortInPlace } from '../../collections/sort-in-place.ts';
import type { AiCall, Scopes, ToolCall } from '../calls/index.ts';
import type { SpanNode } from '../tree/index.ts';
import { foldRepeats } from './fold-repeats.ts';
import type { Entry, RunParts } from './types.ts';

/** Deeper subagents' steps are listed with their parent's, which keeps references short. */
const MAX_SUBAGENT_DEPTH = 8;

/** The steps of one agent, before they are put in order. */
interface Level {
  depth: number;
  placed: { startMs: number; index: number; entry: Entry }[];
  entries: Entry[];
}

const newLevel = (depth: number): Level => ({ depth, placed: [], entries: [] });

/** A run's steps in order and numbered, without their text and without the end step. */
export function outline(parts: RunParts, nodes: readonly SpanNode[], scopes: Scopes): Entry[] {
  const root = newLevel(0);
  const levels = [root];
  // Keyed by span index, which is cheaper to look up than the span.
  const inside = new Map<number, Level>();
  const levelIn = (within: SpanNode | undefined) => (within && inside.get(within.index)) ?? root;
  const place = (level: Level, { startMs, index }: SpanNode, entry: Entry) =>
    level.placed.push({ startMs, index, entry });
  const loopingTools = toolsWithOwnLoop(parts);
  // An agent that an MCP tool or a command runs is a run of its own.
  const isOutside = parts.tools[0]?.via !== 'agent';

  for (const top of parts.tops) {
    const firstFailure = innermostFailures(nodes, top);
    for (let index = top.index + 1; index <= top.lastIndex; index++) {
      const node = nodes[index] as SpanNode;
      const { role } = node.span.facts;
      const level = levelIn(scopes.within[index]);
      const isSubagent = scopes.subagents.has(node) || loopingTools?.has(node);
      if (isSubagent && level.depth < MAX_SUBAGENT_DEPTH && !isOutside) {
        const inner = newLevel(level.depth + 1);
        levels.push(inner);
        inside.set(index, inner);
        // Half a place later, so that a tool that is its own subagent comes first.
        const entry: Entry = { kind: 'subagent', ref: '', node, entries: inner.entries };
        level.placed.push({ startMs: node.startMs, index: index + 0.5, entry });
      } else if (isSubagent || role === 'tool') {
        inside.set(index, level);
      } else if (role === 'retrieval' || role === 'decision' || firstFailure?.has(node)) {
        place(level, node, { kind: 'other', ref: '', node, call: undefined });
      }
    }
  }
  for (const call of parts.ai) {
    const { node } = call;
    const level = inside.get(node.index) ?? levelIn(call.within);
    place(
      level,
      node,
      call.kind === 'embedding' ? { kind: 'other', ref: '', node, call } : { kind: 'model', ref: '', call },
    );
  }
  for (const call of parts.tools) {
    const entry: Entry = { kind: 'tool', ref: '', call };
    const index = call.anchor.index + (call.node ? 0 : 0.5);
    levelIn(call.within).placed.push({ startMs: call.startMs, index, entry });
  }

  for (const level of levels) {
    sortInPlace(level.placed, (a, b) => a.startMs - b.startMs || a.index - b.index);
    for (const entry of foldRepeats(withPrompts(level.placed, level !== root))) level.entries.push(entry);
  }
  numberEntries(root.entries, 'S');
  return root.entries;
}

/** A subagent with no span of its own shows as a tool in which a model is called and calls tools. */
function toolsWithOwnLoop({ tools }: RunParts): Set<SpanNode> | undefined {
  let looping: Set<SpanNode> | undefined;
  for (const { within, askedBy } of tools) {
    if (!within?.span.facts.tool || !askedBy) continue;
    looping ??= new Set();
    looping.add(within);
  }
  return looping;
}

/** The failed spans that are no call, leaving out those that pass on a failure from below. */
function innermostFailures(nodes: readonly SpanNode[], top: SpanNode): Set<SpanNode> | undefined {
  let found: Set<SpanNode> | undefined;
  let nextFailure = Infinity;
  for (let index = top.lastIndex; index > top.index; index--) {
    const node = nodes[index] as SpanNode;
    const { error, facts } = node.span;
    if (!error || error.cause === 'cancelled') continue;
    if ((facts.role === 'plumbing' || facts.role === 'app') && nextFailure > node.lastIndex) {
      found ??= new Set();
      found.add(node);
    }
    nextFailure = index;
  }
  return found;
}

/** Puts a user step before each call that brings a new message, and a compaction step before the first compacted one. */
function withPrompts(placed: Level['placed'], isSubagent: boolean): Entry[] {
  const entries: Entry[] = [];
  let last: AiCall | undefined;
  let compacted = false;
  for (const { entry } of placed) {
    if (entry.kind !== 'model') {
      entries.push(entry);
      continue;
    }
    const { call } = entry;
    const isOwn = call.facesUser || (isSubagent ? !call.within?.span.facts.tool || !last : entries.length === 0);
    if (isOwn && isNewMessage(call, last)) {
      entries.push({ kind: 'user', ref: '', call });
      last = call;
    }
    if (call.kind !== 'model') continue;
    const isCompacted = call.layers.some(({ span }) => span.facts.compacted);
    if (isCompacted && !compacted) entries.push({ kind: 'compaction', ref: '', call });
    compacted = isCompacted;
    entries.push(entry);
  }
  return entries;
}

function isNewMessage({ message }: AiCall, last: AiCall | undefined): boolean {
  if (!message || !last?.message) return message !== undefined;
  return !message.resent && (message.text !== last.message.text || message.turn !== last.message.turn);
}

const holdsEntries = (entry: Entry) => entry.kind === 'repeat' || entry.kind === 'subagent';

function numberEntries(entries: readonly Entry[], prefix: string): void {
  let number = 0;
  for (const entry of entries) {
    entry.ref = `${prefix}${++number}`;
    if (holdsEntries(entry)) numberEntries(entry.entries, `${entry.ref}.`);
  }
}

/** The entries and all that they hold, in reading order. */
export function flatten(entries: readonly Entry[], into: Entry[] = []): Entry[] {
  for (const entry of entries) {
    into.push(entry);
    if (holdsEntries(entry)) flatten(entry.entries, into);
  }
  return into;
}

/** Some frameworks keep a model's span open while its tools run. */
export function modelDuration({ node, layers }: AiCall): number {
  let endMs = node.endMs;
  for (const { children } of layers) {
    const work = children.find(({ span }) => span.facts.role === 'tool' || span.facts.role === 'agent');
    if (work?.timed) endMs = Math.min(endMs, work.startMs);
  }
  return Math.max(0, endMs - node.startMs);
}

/** The model stopped in the middle of this call's arguments. */
export function isCutOff(call: AiCall, position: number, ran: ToolCall | undefined): boolean {
  const isLast = position === -1 || position === call.asked.length - 1;
  const stoppedEarly = call.finish === 'length' && isLast;
  const brokeOff = call.asked[position]?.cut === true && (call.finish !== 'tools' || ran !== undefined);
  return (stoppedEarly || brokeOff) && ran?.status !== 'ok';
}

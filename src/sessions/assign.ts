import { buildTree, type SpanNode } from '../analysis/tree/index.ts';
import { addTo } from '../collections/group-by.ts';
import type { Span } from '../spans/span.ts';
import { type Claim, claimOf, Rank } from './claim.ts';

/** The spans of one trace by the session that each belongs to. */
export function assignSessions<S extends Span>(trace: S[]): Map<string, S[]> {
  let best: Claim = { sessionId: '', rank: -1 };
  let isContested = false;
  for (const span of trace) {
    const claim = claimOf(span);
    if (claim.rank === best.rank) isContested ||= claim.sessionId !== best.sessionId;
    else if (claim.rank > best.rank) [best, isContested] = [claim, false];
  }
  return isContested ? assignContested(trace, best.rank) : new Map([[best.sessionId, trace]]);
}

/** A span's own session id wins, then its nearest ancestor's, then the first id in the trace. */
function assignContested<S extends Span>(trace: S[], rank: number): Map<string, S[]> {
  const { nodes } = buildTree(trace);
  const first = nodes.map((node) => claimOf(node.span)).find((claim) => claim.rank === rank) as Claim;
  const sessionOf = new Map<SpanNode | undefined, string>();
  const sessions = new Map<string, S[]>();
  for (const node of nodes) {
    const named = rank === Rank.session ? node.span.facts.session || sessionOf.get(node.parent) : undefined;
    sessionOf.set(node, named ?? first.sessionId);
    addTo(sessions, named ?? first.sessionId, node.span as S);
  }
  return sessions;
}

import type { Span } from '../spans/span.ts';

/** Spans are sorted, and sessions' rows are keyed, by this slice of span time. It is part of the stored format. */
export const BUCKET_MS = 15 * 60_000;
export const DAY_MS = 86_400_000;

/** The ids that can name a session. In a trace, the highest rank that any span has decides. */
export const Rank = { trace: 0, user: 1, chat: 2, session: 3 } as const;

/** The session that a span belongs to unless its trace names a better one. It depends on that span alone. */
export interface Claim {
  sessionId: string;
  rank: number;
}

export function claimOf({ facts, traceId }: Span): Claim {
  if (facts.session) return { sessionId: facts.session, rank: Rank.session };
  if (facts.chat) return { sessionId: facts.chat, rank: Rank.chat };
  if (facts.user) return { sessionId: `user:${facts.user}`, rank: Rank.user };
  return { sessionId: `trace:${traceId}`, rank: Rank.trace };
}

/** Whether this span makes its trace a session even when the trace has no id. */
export function makesSession({ facts, error }: Span): boolean {
  return facts.role === 'model' || facts.role === 'tool' || (facts.role === 'agent' && !!facts.tokens) || !!error;
}

/** The 53 bits that stand for a session id in the tables' keys. Two sessions that share them are only read together. */
export function claimKey(sessionId: string): number {
  let high = 0x811c9dc5;
  let low = sessionId.length;
  for (let at = 0; at < sessionId.length; at++) {
    const code = sessionId.charCodeAt(at);
    high = Math.imul(high ^ code, 0x01000193);
    low = Math.imul(low + code, 0x9e3779b1) ^ (low >>> 15);
  }
  return (Math.imul(high ^ (low >>> 13), 0x85ebca6b) >>> 11) * 2 ** 32 + ((low ^ (high >>> 16)) >>> 0);
}

export const bucketOf = (timeMs: number): number => Math.floor(Math.max(timeMs, 0) / BUCKET_MS);

/** A condition for one of `slices` equal ranges of claim keys. */
export function inClaimSlice(slice: number, slices: number): string {
  const bound = (index: number) => (2n ** 53n * BigInt(index)) / BigInt(slices);
  return `claim >= ${bound(slice)} AND claim < ${bound(slice + 1)}`;
}

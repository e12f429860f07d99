import { createHmac } from 'node:crypto';
import { LRUCache } from 'lru-cache';

/** 64 bits: among a million users, the chance that any two share a placeholder is 3 in 100 million. */
const HASH_DIGITS = 16;
const LONGEST_CACHED_VALUE = 512;

export const PLACEHOLDER = new RegExp(`\\[[A-Z][A-Z0-9_]{0,31}_[0-9a-f]{${HASH_DIGITS}}\\]`);

export type Placeholders = (kind: string, value: string) => string;

export function createPlaceholders(key: string): Placeholders {
  const hash = (value: string) => createHmac('sha256', key).update(value).digest('hex').slice(0, HASH_DIGITS);
  // Each call of a conversation sends the earlier messages again, so the same values keep coming back.
  const recent = new LRUCache<string, string>({ max: 20_000, memoMethod: hash });
  return (kind, value) =>
    `[${kind.toUpperCase()}_${value.length <= LONGEST_CACHED_VALUE ? recent.memo(value) : hash(value)}]`;
}

import type { Settings } from '../config/settings.ts';
import { BUCKET_MS, DAY_MS } from '../sessions/claim.ts';

export const BUCKETS_PER_DAY = DAY_MS / BUCKET_MS;

export const dayOfBucket = (bucket: number) => Math.floor(bucket / BUCKETS_PER_DAY);

/** The days, or buckets, from `before` before each of these to `after` after it. */
export function around(days: readonly number[], before: number, after: number): number[] {
  const near = days.flatMap((day) => Array.from({ length: before + after + 1 }, (_, step) => day - before + step));
  return [...new Set(near)].filter((day) => day >= 0);
}

/** How many days before a day that it reaches a stretch may have started. */
export const stretchDays = ({ stretches }: Settings) => Math.ceil(stretches.maxDuration / DAY_MS);

import { inClaimSlice } from './claim.ts';

/** Conditions that cut these buckets, given in order, into ranges of the primary key of about `size` rows each. */
export function cutIntoPieces(buckets: readonly { bucket: number; rows: number }[], size: number): string[] {
  const pieces: string[] = [];
  let [from, gathered] = [buckets[0]?.bucket, 0];
  buckets.forEach(({ bucket, rows }, index) => {
    gathered += rows;
    if (gathered + (buckets[index + 1]?.rows ?? size) <= size) return;
    const slices = Math.ceil(gathered / size);
    for (let slice = 0; slice < slices; slice++)
      pieces.push(`bucket BETWEEN ${from} AND ${bucket} AND ${inClaimSlice(slice, slices)}`);
    [from, gathered] = [bucket + 1, 0];
  });
  return pieces;
}

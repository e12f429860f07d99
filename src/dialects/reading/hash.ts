const SEED_A = 0x811c9dc5;
const SEED_B = 0x2545f491;

function hashText(text: string, seed: number): number {
  let hash = seed;
  for (let at = 0; at < text.length; at++) {
    hash = Math.imul(hash ^ text.charCodeAt(at), 0x5bd1e995);
    hash ^= hash >>> 15;
  }
  return Math.imul(hash ^ text.length, 0x85ebca6b);
}

/** Call ids are only compared among calls that are open at the same time, so 30 bits are enough. */
export const hashId = (id: string): number => hashText(id, SEED_A) >>> 2;

/** 44 bits that are equal for equal JSON values: the sum over every leaf and its path, so key order is lost. */
export function hashValue(root: unknown): number {
  let sumA = 0;
  let sumB = 0;
  const values = [root];
  const paths = [SEED_A, SEED_B];
  while (values.length > 0) {
    const value = values.pop();
    const pathB = paths.pop() as number;
    const pathA = paths.pop() as number;
    let leaf: string;
    if (typeof value === 'object' && value !== null) {
      leaf = Array.isArray(value) ? '[' : '{';
      for (const key of Object.keys(value)) {
        values.push((value as Record<string, unknown>)[key]);
        paths.push(hashText(key, pathA), hashText(key, pathB));
      }
    } else {
      leaf = String(value);
    }
    const salt = typeof value === 'string' ? 1 : 2;
    sumA = (sumA + hashText(leaf, pathA + salt)) | 0;
    sumB = (sumB + hashText(leaf, pathB + salt)) | 0;
  }
  return (sumA >>> 0) * 4096 + (sumB >>> 20);
}

export const DIMENSIONS = 128;

/** V8 folds a module's own constant into a loop, but reads an exported one each time round. */
const SIZE = DIMENSIONS;
const SLAB_BYTES = 64 * 1024;
const VECTOR_BYTES = DIMENSIONS * Float32Array.BYTES_PER_ELEMENT;
let slab = new ArrayBuffer(0);
let used = 0;

/** Cut from a shared slab, because a buffer of its own costs more than all the arithmetic done on a vector. */
export function zeroVector(): Float32Array {
  if (used === slab.byteLength) {
    slab = new ArrayBuffer(SLAB_BYTES);
    used = 0;
  }
  used += VECTOR_BYTES;
  return new Float32Array(slab, used - VECTOR_BYTES, DIMENSIONS);
}

export function dot(a: Float32Array, b: Float32Array): number {
  let even = 0;
  let odd = 0;
  for (let at = 0; at < SIZE; at += 4) {
    even += (a[at] as number) * (b[at] as number) + (a[at + 2] as number) * (b[at + 2] as number);
    odd += (a[at + 1] as number) * (b[at + 1] as number) + (a[at + 3] as number) * (b[at + 3] as number);
  }
  return even + odd;
}

export function addScaled(sum: Float32Array, vector: Float32Array, factor: number): Float32Array {
  for (let at = 0; at < SIZE; at++) sum[at] = (sum[at] as number) + factor * (vector[at] as number);
  return sum;
}

/** Scales a vector to length 1, unless it is zero, and returns the length that it had. */
export function normalise(vector: Float32Array): number {
  const length = Math.sqrt(dot(vector, vector));
  const factor = length > 0 ? 1 / length : 0;
  for (let at = 0; at < SIZE; at++) vector[at] = (vector[at] as number) * factor;
  return length;
}

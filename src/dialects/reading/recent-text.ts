import { spells } from '../messages/json-scan.ts';

const MAX_BYTES = 48;
const SLOT_BITS = 10;

const recent = new Array<string>(1 << SLOT_BITS).fill('');

/**
 * The trimmed text of these bytes. Names and session ids recur from span to span, and comparing one with a text
 * that was decoded a moment ago costs a fraction of decoding it again.
 */
export function trimmedText(bytes: Buffer, start: number, end: number): string {
  const length = end - start;
  if (length === 0 || length > MAX_BYTES) return bytes.toString('utf8', start, end).trim();
  const sample =
    ((bytes[start] as number) << 16) | ((bytes[start + (length >> 1)] as number) << 8) | (bytes[end - 1] as number);
  const slot = Math.imul((length << 24) | sample, 0x9e3779b1) >>> (32 - SLOT_BITS);
  const known = recent[slot] as string;
  if (known.length === length && spells(bytes, start, known)) return known;
  const text = bytes.toString('utf8', start, end).trim();
  // Only in ASCII is each character one byte.
  if (text.length === length) recent[slot] = text;
  return text;
}

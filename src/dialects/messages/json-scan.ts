const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COLON = 0x3a;
const SPACE = 0x20;
/** With this bit set, `[` is `{` and `]` is `}`. */
const BRACE_BIT = 0x20;
const OPEN = 0x7b;
const CLOSE = 0x7d;
/** Past this many bytes of a string, a native search beats the loop. */
const SHORT_STRING = 20;

/** The objects in a JSON array, found without parsing them. */
export interface ScannedArray {
  starts: number[];
  ends: number[];
  /** Where the value of each object's own `role` starts, past its quote; -1 without one. */
  roles: number[];
  /** The bytes end before the array does. */
  cut: boolean;
}

export function scanArray(bytes: Buffer, open: number): ScannedArray {
  const found: ScannedArray = { starts: [], ends: [], roles: [], cut: false };
  let depth = 0;
  let role = -1;
  for (let at = open + 1; at < bytes.length; at++) {
    const byte = bytes[at] as number;
    if (byte === QUOTE) {
      const start = at + 1;
      at = stringEnd(bytes, start);
      if (depth === 1 && at - start === 4 && spells(bytes, start, 'role')) role = valueStart(bytes, at) + 1 || role;
    } else if ((byte | BRACE_BIT) === OPEN) {
      if (depth++ === 0) found.starts.push(at);
    } else if ((byte | BRACE_BIT) === CLOSE) {
      if (depth === 0) return found;
      if (--depth > 0) continue;
      found.ends.push(at + 1);
      found.roles.push(role);
      role = -1;
    }
  }
  found.cut = true;
  if (depth > 0) {
    found.ends.push(bytes.length);
    found.roles.push(role);
  }
  return found;
}

/** Where the array under one of these keys opens, among the top-level keys of a JSON object; else -1. */
export function findArray(bytes: Buffer, keys: readonly string[]): number {
  let depth = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] as number;
    if ((byte | BRACE_BIT) === OPEN) depth++;
    else if ((byte | BRACE_BIT) === CLOSE) depth--;
    else if (byte === QUOTE) {
      const start = at + 1;
      at = stringEnd(bytes, start);
      const length = at - start;
      if (depth !== 1 || !keys.some((key) => key.length === length && spells(bytes, start, key))) continue;
      const value = valueStart(bytes, at);
      if (bytes[value] === 0x5b) return value;
    }
  }
  return -1;
}

export function spells(bytes: Buffer, start: number, word: string): boolean {
  for (let at = 0; at < word.length; at++) if (bytes[start + at] !== word.charCodeAt(at)) return false;
  return true;
}

export function skipSpace(bytes: Buffer, from: number): number {
  let at = from;
  while (at < bytes.length && (bytes[at] as number) <= SPACE) at++;
  return at;
}

/** Where the value starts after the string that closes at `quote`, or -1 when that string is no key. */
function valueStart(bytes: Buffer, quote: number): number {
  const colon = skipSpace(bytes, quote + 1);
  return bytes[colon] === COLON ? skipSpace(bytes, colon + 1) : -1;
}

/** The position of the quote that closes the string whose text starts at `start`, else the end of the bytes. */
function stringEnd(bytes: Buffer, start: number): number {
  let at = start;
  while (at < bytes.length) {
    let limit = Math.min(at + SHORT_STRING, bytes.length);
    for (; at < limit; at++) {
      const byte = bytes[at];
      if (byte === QUOTE) return at;
      if (byte !== BACKSLASH) continue;
      // Escaped JSON is full of quotes, so stay in this loop while they come.
      if (bytes[++at] === QUOTE) limit = Math.min(at + SHORT_STRING, bytes.length);
    }
    const quote = bytes.indexOf(QUOTE, at);
    if (quote === -1) break;
    let slashes = 0;
    while (bytes[quote - slashes - 1] === BACKSLASH) slashes++;
    if (slashes % 2 === 0) return quote;
    at = quote + 1;
  }
  return bytes.length;
}

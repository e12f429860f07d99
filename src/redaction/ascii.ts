/** Tests on single bytes, for the checks that run before any string is made. */

export const code = (character: string) => character.charCodeAt(0);

/** A table with 1 for each byte that, read as Latin-1, matches a one-character pattern. */
export function byteClass(pattern: RegExp): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, byte) => Number(pattern.test(String.fromCharCode(byte))));
}

export const isDigit = (byte: number) => byte >= 0x30 && byte <= 0x39;
export const isLetter = (byte: number) => (byte | 0x20) >= 0x61 && (byte | 0x20) <= 0x7a;
export const isAlphanumeric = (byte: number) => isDigit(byte) || isLetter(byte);
export const isHex = (byte: number) => isDigit(byte) || ((byte | 0x20) >= 0x61 && (byte | 0x20) <= 0x66);

export const BACKSLASH = code('\\');
export const COLON = code(':');
export const DOT = code('.');
export const PERCENT = code('%');

export const SPACE = 0;
/** A letter of a script that puts spaces between words. */
export const LETTER = 1;
export const DIGIT = 2;
/** A character of Chinese, Japanese or Thai, where only the vocabulary shows where a word ends. */
export const UNSPACED = 3;
export const APOSTROPHE = 4;
export const QUOTE = 5;
/** Punctuation that ends a clause, or half of an emoji. */
export const MARK = 6;

const UNCLASSIFIED = 255;
const FIRST_NON_LATIN = 0x250;
const PATTERNS: [RegExp, number][] = [
  [/[\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f]/, UNSPACED],
  [/\d/, DIGIT],
  [/[\p{L}\p{M}]/u, LETTER],
  [/['’‘]/, APOSTROPHE],
  [/["“”„«»「」`]/, QUOTE],
  [/[.,:;!?=(。，：！？\u2600-\u27bf\udc00-\udfff]/, MARK],
];

const kinds = new Uint8Array(0x10000).fill(UNCLASSIFIED);
const foldedCodes = new Uint16Array(0x10000);

function classify(code: number): number {
  const character = String.fromCharCode(code);
  const kind = PATTERNS.find(([pattern]) => pattern.test(character))?.[1] ?? SPACE;
  const lower = character.toLowerCase();
  const plain = kind === MARK ? lower.normalize('NFKC') : code < FIRST_NON_LATIN ? lower.normalize('NFD') : lower;
  foldedCodes[code] = plain.charCodeAt(0);
  kinds[code] = kind;
  return kind;
}

/** The kind of a UTF-16 code unit. Each is worked out when it is first seen. */
export function kindOf(code: number): number {
  const kind = kinds[code] ?? SPACE;
  return kind === UNCLASSIFIED ? classify(code) : kind;
}

const EMPTY_HASH = 0x11c9dc5;

/** Adds a number to a hash. Hashes have 30 bits, which V8 keeps out of the heap. */
export function mix(hash: number, value: number): number {
  const mixed = Math.imul(hash ^ Math.imul(value, 0x9e3779b1), 0x85ebca6b);
  return (mixed ^ (mixed >>> 15)) & 0x3fffffff;
}

/** The hash of a stretch of text, whatever its case, Latin accents and apostrophes. */
export function spellingOf(text: string, start = 0, end = text.length): number {
  let hash = EMPTY_HASH;
  for (let at = start; at < end; at++) {
    const code = text.charCodeAt(at);
    if (kindOf(code) !== APOSTROPHE) hash = mix(hash, foldedCodes[code] ?? 0);
  }
  return hash;
}

export const spellingsOf = (words: string) => new Set(words.split(/\s+/).map((word) => spellingOf(word)));

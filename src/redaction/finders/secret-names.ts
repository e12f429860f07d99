import { code, isAlphanumeric, isLetter } from '../ascii.ts';
import type { Field } from '../field.ts';
import type { Kind } from '../kinds.ts';

/** What a name such as `db_password` or `apiKey` announces. */
export interface SecretName {
  kind: Kind;
  /** False for names with other meanings too ("token", "pass"), whose value must look like a secret as well. */
  isCertain: boolean;
}

interface Keyword extends SecretName {
  /** Folded UTF-8. */
  bytes: Uint8Array;
  /** Where in it the five bytes start that the scan watches for. */
  anchor: number;
  /** Sticky, at the end of the keyword: what the rest of the name must be. */
  name: RegExp | undefined;
}

const SEPARATOR = code('_');
const FOLDED = Uint8Array.from({ length: 256 }, (_, byte) => {
  if (isLetter(byte)) return byte | 0x20;
  return byte >= 0x80 || isAlphanumeric(byte) ? byte : SEPARATOR;
});

/** Makes letters lower case and all punctuation and white space the same. */
export const fold = (byte: number) => FOLDED[byte] as number;

/** A `|` marks the anchor, for words whose start is common in other text. */
const keywords = (words: string, kind: Kind, isCertain: boolean, name?: RegExp): Keyword[] =>
  words.split(' ').map((word) => ({
    bytes: Buffer.from(word.replace('|', '')).map(fold),
    anchor: Math.max(0, word.indexOf('|')),
    kind,
    isCertain,
    name,
  }));

const KEYWORDS = [
  ...keywords('password passwd passphrase passcode', 'password', true),
  ...keywords('passwort ken|nwort contra|seña senha mot_de_|passe wacht|woord lösenord hasło', 'password', true),
  ...keywords('пароль Пароль 密码 密碼 パスワード 비밀번호', 'password', true),
  ...keywords('pass pwd pw', 'password', false, /(?<=(?:^|[^a-z\x80-\xff]|\\[nrt]|db|user|admin|root)p(?:ass|wd?))/iy),
  ...keywords('secret', 'token', false),
  ...keywords(
    't|oken',
    'token',
    false,
    /(?<!(?:page|next|continuation|cursor|progress|sync|resume|first|[be]os|pad|per)[ _.-]?token)/iy,
  ),
  ...keywords('aut|horization bearer cookie credentials', 'token', false),
  ...keywords(
    'key',
    'api_key',
    false,
    /(?<=(?:api|access|secret|private|auth|account|license|signing|encryption|redaction|subscription|master|client|app)[ _.-]?key|[?&]key)/iy,
  ),
  ...keywords(
    'key',
    'api_key',
    false,
    /(?<=[A-Z]_KEY)(?<!(?:PUBLIC|PUBLISHABLE|PRIMARY|FOREIGN|PARTITION|SORT|CACHE|IDEMPOTENCY)_KEY)/y,
  ),
];

const gramOf = (first: number, second: number, third: number, fourth: number) =>
  first | (second << 8) | (third << 16) | (fourth << 24);
/** The last bytes of what the name pattern of `pw` and `pwd` allows before them. */
const BEFORE_PW = [...Buffer.from('_nrtb0123456789')];
const ANY_FOLDED_BYTE = [...new Set(FOLDED)].filter((byte) => byte < 0x80);

/**
 * The scan reads pairs, so it sees a keyword by one of two runs of four bytes, one byte apart. `back` is how far before
 * the run the keyword starts. A short keyword is filled out with the separator after it, then with the bytes around.
 */
function gramsOf({ bytes, anchor }: Keyword): { gram: number; back: number }[] {
  const choices = (index: number) => {
    if (index >= 0 && index < bytes.length) return [bytes[index] as number];
    if (index === bytes.length) return [SEPARATOR];
    return index < 0 && bytes[0] === code('p') ? BEFORE_PW : ANY_FOLDED_BYTE;
  };
  const first = bytes.length < 4 ? -1 : anchor;
  return [first, first + 1].flatMap((back) =>
    choices(back).flatMap((a) =>
      choices(back + 1).flatMap((b) =>
        choices(back + 2).flatMap((c) => choices(back + 3).map((d) => ({ gram: gramOf(a, b, c, d), back }))),
      ),
    ),
  );
}

const BY_GRAM = new Map<number, { keyword: Keyword; back: number }[]>();
for (const keyword of KEYWORDS) {
  for (const { gram, back } of gramsOf(keyword)) BY_GRAM.set(gram, [...(BY_GRAM.get(gram) ?? []), { keyword, back }]);
}

/** Four folded bytes each, the first lowest. */
export const KEYWORD_GRAMS = [...BY_GRAM.keys()];

/** The name of a secret whose keyword has a gram at `position`, and where the name ends. */
export function secretNameAt(field: Field, position: number): { name: SecretName; end: number } | undefined {
  const gram = gramOf(
    fold(field.at(position)),
    fold(field.at(position + 1)),
    fold(field.at(position + 2)),
    fold(field.at(position + 3)),
  );
  const candidates = BY_GRAM.get(gram);
  if (candidates === undefined) return undefined;
  for (const { keyword, back } of candidates) {
    const end = position - back + keyword.bytes.length;
    if (endsName(field, keyword, end)) return { name: keyword, end };
  }
  return undefined;
}

/** The secret that a whole attribute key names, as `http.request.header.authorization` does. */
export const secretNamedBy = (key: Field): SecretName | undefined =>
  KEYWORDS.find((keyword) => endsName(key, keyword, key.length));

function endsName(field: Field, { bytes, name }: Keyword, end: number): boolean {
  const start = end - bytes.length;
  if (start < 0 || (isLetter(field.at(end)) && (bytes[bytes.length - 1] as number) < 0x80)) return false;
  for (let index = 0; index < bytes.length; index++) if (fold(field.at(start + index)) !== bytes[index]) return false;
  return name === undefined || field.has(name, end);
}

import { type Field, report } from '../field.ts';
import { ownEscapes } from '../json-nesting.ts';
import { PLACEHOLDER } from '../placeholder.ts';
import { findPrivateKey } from './private-keys.ts';
import { type SecretName, secretNameAt } from './secret-names.ts';
import { isStandIn, looksSecret } from './secret-values.ts';

const QUOTE = String.raw`\\{0,15}["'\x60]`;
/** `: `, `=`, `": "`, `"] = `, `=>`, `**: `, an XML tag's end, or the full-width colon. */
const ASSIGNS = new RegExp(
  String.raw`(${QUOTE})?\]?\*{0,2}[ \t]{0,16}(?::=|=>|[:=](?![:=])|\xef\xbc\x9a|(?<=<\w{1,32})>)(?:\*\* )?[ \t]{0,16}`,
  'y',
);
/** "password is", "password for the wifi:", "password to", "--password", "密码是". */
const INTRODUCES =
  /(?:(?: (?:for|on|of|to)(?: [\w.@-]{1,40}){1,3}?)?(?: (?:is|was|will be|ist|lautet|es|est|to|\xc3[\xa8\xa9])(?: now| still)?:?|'s|:| -)\s|\xe6\x98\xaf|\xe3\x81\xaf|\xeb\x8a\x94 ?| |:? ?(?:\r?\n|(?:\\{1,8}[rn]){1,2}))/y;
const NEXT_LINE = /(?:\r?\n|(?:\\{1,8}[rn]){1,2}) {0,16}/y;
const SCHEME = /(?:Bearer|Basic|Token|Bot|ApiKey|Key)(?: |%20)/iy;
const OPENING_QUOTE = /(\\{0,15})(["'`])/y;
/** After "Enter your password:" in JSON, the quote ends that string and opens nothing. */
const STRING_ENDS = /[\s,:;)}\]]|\\{1,8}[nrt]|\\{0,7}"|$/y;
/** Up to white space, a quote, an escape or the next parameter, and without the punctuation of the sentence around. */
const UNQUOTED =
  /(?:[^\s"'`\\<&;,\x80-\xff]|[&;,](?![\w.-]{1,40}[=:]|[[{])|[\xc3-\xc5\xd0\xd1][\x80-\xbf]|\\{1,7}\/){1,8192}(?<![.,;:?)\]}])/y;
const CODE = /[[{(]|[A-Za-z_$][\w$]{0,40}(?:\.[A-Za-z_]{1,40}){1,8}(?![^\s([,;)"\\])|[A-Za-z_$][A-Za-z_$.]{0,80}[([]/y;
const LINE_ENDS = /[ \t]{0,16}(?:[\r\n"&;<]|\\{1,15}[rn"]|$)/y;
const COOKIES = /(?<=cookie\W{1,20})[\w.-]{1,64}=[^\s"'\\;]{1,4096}(?:; ?[\w.-]{1,64}=[^\s"'\\;]{0,4096}){0,64}/iy;
/** In a sentence, what follows "token" or "bearer" needs more than a name such as `gpt-4o-mini` has. */
const RANDOM_STRETCH = /[a-zA-Z\d]{12}|^(?=.{12}).*[a-z\d][A-Z]/;
const COOKIE_LIST = /^[\w.-]{1,64}=[^\s=]/;
/** A placeholder, a variable, or JSON whose own keys will tell. */
const NO_VALUE = new RegExp(String.raw`${PLACEHOLDER.source}|\$\{|\[?\{\s{0,8}[\\"]`, 'y');
const TOKEN_CHARACTERS = /^[\w.~+/=|%-]+$/;
const LONGEST_QUOTED = 8192;
const LONGEST_REREAD = 256;

/** Looks for a secret after a name that announces one. The name's keyword ends in the pair at `position`, or later. */
export function findNamedSecret(field: Field, position: number): number {
  const found = secretNameAt(field, position - 2);
  if (found === undefined) return position;
  return findPrivateKey(field, found.end) ?? findValue(field, found.name, found.end) ?? position;
}

/** Looks at a value whose attribute key names a secret. */
export function findWholeSecret(field: Field, name: SecretName): void {
  const start = name.kind !== 'password' && field.has(SCHEME, 0) ? SCHEME.lastIndex : 0;
  const value = field.text.slice(start);
  if (isStandIn(value)) return;
  const goes = name.isCertain || start > 0 || (!/^[[{]/.test(value) && (looksSecret(value) || COOKIE_LIST.test(value)));
  if (goes) report(field, name.kind, start, field.length);
}

function findValue(field: Field, name: SecretName, nameEnd: number): number | undefined {
  const assignment = field.match(ASSIGNS, nameEnd);
  const lead = assignment ?? field.match(INTRODUCES, nameEnd);
  if (!lead) return undefined;
  let start = nameEnd + lead[0].length;
  const isOnNextLine = field.has(NEXT_LINE, start);
  if (isOnNextLine) start = NEXT_LINE.lastIndex;
  const isAssigned = assignment !== null && !isOnNextLine;

  const [opening = '', escapes = '', quote] = field.match(OPENING_QUOTE, start) ?? [];
  start += opening.length;
  if (quote && assignment?.[1] !== opening && field.has(STRING_ENDS, start)) return undefined;
  if (field.has(COOKIES, start)) return report(field, name.kind, start, COOKIES.lastIndex);
  const hasScheme = name.kind !== 'password' && field.has(SCHEME, start);
  if (hasScheme) start = SCHEME.lastIndex;

  if (field.has(NO_VALUE, start)) return undefined;
  const end = quote ? quotedEnd(field, start, quote, escapes.length) : unquotedEnd(field, start);
  const value = field.text.slice(start, end);
  const setting = {
    isAssigned,
    hasScheme,
    isQuoted: Boolean(quote),
    isAfterSpace: lead[0] === ' ',
    endsLine: field.has(LINE_ENDS, end),
  };
  if (!isStandIn(value) && isSecret(name, value, setting)) return report(field, name.kind, start, end);
  // A long word is not read again for each name inside it, which would take quadratic time.
  return !quote && value.length > LONGEST_REREAD ? end - LONGEST_REREAD : undefined;
}

/** How a value stands to its name. */
interface Setting {
  isAssigned: boolean;
  hasScheme: boolean;
  isQuoted: boolean;
  /** Nothing but a space lies between the two. */
  isAfterSpace: boolean;
  endsLine: boolean;
}

function isSecret(
  name: SecretName,
  value: string,
  { isAssigned, hasScheme, isQuoted, isAfterSpace, endsLine }: Setting,
): boolean {
  if (looksSecret(value)) return isAssigned || name.kind === 'password' || RANDOM_STRETCH.test(value);
  if (hasScheme) return isAssigned && value.length >= 8 && TOKEN_CHARACTERS.test(value);
  if (!name.isCertain || isAfterSpace) return false;
  if (isQuoted || /^\d{4,}$/.test(value)) return true;
  // A plain word counts when nothing follows it: "password: swordfish", but not "my password: can you reset it".
  return isAssigned && endsLine && value.length >= 4 && !/pass(?:word|wd)$/i.test(value);
}

function unquotedEnd(field: Field, start: number): number {
  return !field.has(CODE, start) && field.has(UNQUOTED, start) ? UNQUOTED.lastIndex : start;
}

/**
 * A double quote ends the value unless it is escaped more deeply than the opening one. The value never takes in the
 * backslashes that belong to that quote, so the JSON around it stays whole at every depth.
 */
function quotedEnd(field: Field, start: number, quote: string, openingEscapes: number): number {
  const { text } = field;
  const limit = Math.min(text.length, start + LONGEST_QUOTED);
  let backslashes = 0;
  for (let index = start; index < limit; index++) {
    const character = text[index];
    if (character === '\n') break;
    if (character === '"') {
      const own = ownEscapes(backslashes);
      if (quote !== '"') return Math.min(index - own, unquotedEnd(field, start));
      if (own <= openingEscapes) return index - own;
    } else if (character === quote) return index - backslashes;
    backslashes = character === '\\' ? backslashes + 1 : 0;
  }
  return unquotedEnd(field, start);
}

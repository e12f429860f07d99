import { type Field, report } from '../field.ts';
import { ownEscapes } from '../json-nesting.ts';
import { PLACEHOLDER } from '../placeholder.ts';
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
  /(?:(?: (?:for|on|of|to)(?: [\w.@-]{1,40}){1,3}?)?(?: (?:is|was|ist|lautet|es|est|to|\xc3[\xa8\xa9])(?: now| still)?:?|'s|:| -)\s|\xe6\x98\xaf|\xe3\x81\xaf|\xeb\x8a\x94 ?| |:? ?(?:\r?\n|(?:\\{1,8}[rn]){1,2}))/y;
const NEXT_LINE = /(?:\r?\n|(?:\\{1,8}[rn]){1,2}) {0,16}/y;
const SCHEME = /(?:Bearer|Basic|Token|Bot|ApiKey|Key)(?: |%20)/iy;
const OPENING_QUOTE = /(\\{0,15})(["'`])/y;
/** After "Enter your password:" in JSON, the quote ends that string and opens nothing. */
const STRING_ENDS = /\s{0,16}(?:[,:;)}\]+]|\\{0,7}"|$)|\s/y;
/** Up to white space, a quote, an escape or the next parameter, and without the punctuation of the sentence around. */
const UNQUOTED =
  /(?:[^\s"'`\\<&;,\x80-\xff]|[&;,](?![\w.-]{1,40}[=:]|[[{])|[\xc3-\xc5\xd0\xd1][\x80-\xbf]|\\{1,7}\/){1,8192}(?<![.,;:?)\]}])/y;
const CODE = /[[{(]|[A-Za-z_$][\w$]{0,40}(?:\.[A-Za-z_]{1,40}){1,8}(?![^\s([,;)"\\])|[A-Za-z_$][A-Za-z_$.]{0,80}[([]/y;
const LINE_ENDS = /[ \t]{0,16}(?:[\r\n"&;<]|\\{1,15}[rn"]|$)/y;
const COOKIES = /(?<=cookie\W{1,20})[\w.-]{1,64}=[^\s"'\\;]{1,4096}(?:; ?[\w.-]{1,64}=[^\s"'\\;]{0,4096}){0,64}/iy;
const COOKIE_LIST = /^[\w.-]{1,64}=[^\s=]/;
const STAND_IN_STARTS = new RegExp(String.raw`${PLACEHOLDER.source}|\$?\{`, 'y');
const TOKEN_CHARACTERS = /^[\w.~+/=|%-]+$/;
const LONGEST_QUOTED = 8192;
const LONGEST_REREAD = 256;

const PEM_ESCAPE = String.raw`\\{1,8}(?:[nrt/]|u00[23][bdBD])`;
const PEM_HEADER = /(?<=-----BEGIN [A-Z\d ]{0,24}PRIVATE KEY)(?: BLOCK)?-----/y;
const PEM_WHOLE = new RegExp(
  String.raw`(?:[\w+/=\s:,.]|-(?!-)|${PEM_ESCAPE}){16,16384}-----END [A-Z\d ]{1,48}-----`,
  'y',
);
const PEM_CUT_SHORT = new RegExp(
  String.raw`(?:(?:\s|${PEM_ESCAPE}){1,32}[a-zA-Z\d+/=]{16,8192}|(?:${PEM_ESCAPE})[a-zA-Z\d+/=]{1,64}){1,512}`,
  'y',
);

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
  const isSecret =
    name.isCertain || start > 0 || (!/^[[{]/.test(value) && (looksSecret(value) || COOKIE_LIST.test(value)));
  if (isSecret) report(field, name.kind, start, field.length);
}

function findPrivateKey(field: Field, nameEnd: number): number | undefined {
  if (!field.has(PEM_HEADER, nameEnd)) return undefined;
  const bodyStart = PEM_HEADER.lastIndex;
  const body = field.match(PEM_WHOLE, bodyStart) ?? field.match(PEM_CUT_SHORT, bodyStart);
  if (!body) return undefined;
  return report(field, 'private_key', field.text.lastIndexOf('-----BEGIN', nameEnd), bodyStart + body[0].length);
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
  if (quote && !assignment?.[1] && field.has(STRING_ENDS, start)) return undefined;
  if (field.has(COOKIES, start)) return report(field, name.kind, start, COOKIES.lastIndex);
  const hasScheme = name.kind !== 'password' && field.has(SCHEME, start);
  if (hasScheme) start = SCHEME.lastIndex;

  const end = quote ? quotedEnd(field, start, quote, escapes.length) : unquotedEnd(field, start);
  const value = field.text.slice(start, end);
  // A long value is not read again for each name inside it, which would take quadratic time.
  const examined = value.length > LONGEST_REREAD ? end - LONGEST_REREAD : undefined;
  if (isStandIn(value) || field.has(STAND_IN_STARTS, start)) return examined;
  let isSecret: boolean;
  if (hasScheme && isAssigned) isSecret = value.length >= 8 && TOKEN_CHARACTERS.test(value);
  else if (!name.isCertain)
    isSecret = looksSecret(value) && (isAssigned || name.kind === 'password' || value.length >= 12);
  else if (quote) isSecret = isAssigned || looksSecret(value) || (lead[0] !== ' ' && !value.includes(' '));
  else if (isAssigned) isSecret = looksSecret(value) || isPlainPassword(field, value, end);
  else isSecret = looksSecret(value) || (lead[0].length > 1 && /^\d{4,}$/.test(value));
  return isSecret ? report(field, name.kind, start, end) : examined;
}

/** A plain word counts when nothing follows it: "password: swordfish", but not "my password: can you reset it". */
function isPlainPassword(field: Field, value: string, end: number): boolean {
  if (/^\d+$/.test(value)) return value.length >= 4;
  return value.length >= 4 && !/pass(?:word|wd)$/i.test(value) && field.has(LINE_ENDS, end);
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

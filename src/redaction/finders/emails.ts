import { byteClass, code, PERCENT } from '../ascii.ts';
import { type Field, report } from '../field.ts';
import { isStandIn } from './secret-values.ts';

const AT_SIGN = code('@');
const LONGEST_LOCAL_PART = 128;
const LOCAL_BYTES = byteClass(/[\w.+'-]/);

/** An accented Latin letter, in UTF-8 or as a JSON escape. */
const ACCENTED = String.raw`[\xc3-\xc5][\x80-\xbf]|\\{1,8}u0(?:0[c-fC-F]|1[0-7])[\da-fA-F]`;
const LOCAL_PART = new RegExp(
  String.raw`(?<=((?:${ACCENTED}|%2[bB]|[\w+-]|(?<!\.)\.|(?<=\b[A-Za-z])'){1,${LONGEST_LOCAL_PART}}))`,
  'y',
);
const DOMAIN = new RegExp(
  String.raw`(?:@|%40)(?!v?\d+\.\d)(?:(?:[a-zA-Z\d-]|${ACCENTED}){1,63}\.){1,8}(xn--[a-z\d]{2,20}|[a-zA-Z][a-z]{1,23}|[A-Z]{2,24})(?![a-zA-Z\d])`,
  'y',
);
/** `logo@2x.png` is a file and `render@app.js:12` a stack frame. */
const FILE_TYPE = /^(?:png|jpe?g|gif|svg|webp|avif|[cm]?[jt]sx?|json|css|html|tgz|service)$/i;
const LEADING_MARK = /[.+'-]/y;
const GIT_REMOTE = /git@[\w.-]{1,128}[:/][\w~]/y;
const URL_USER = /(?<=:\/\/)[^\s:/"]{1,256}(?=[:/"\s]|$)(?!:[^\s/"@]{1,256}@)/y;

/** `scheme://user:password@`. The user may be an email, and the password may hold an `@` that nobody escaped. */
const URL_PASSWORD =
  /(?<=:\\{0,7}\/\\{0,7}\/[^\s:/"'\\]{0,128}:(?!\d{1,5}[/?#,;])([^\s"\\@]{1,256}))((?:@[^\s"'\\/?,;@]{0,64}(?=@)){0,3})@/y;

/** Looks at an `@`, or the `%40` that stands for one, in the pair of bytes at `position`. */
export function findAtSign(field: Field, position: number): number {
  let examined = position + 2;
  for (let at = position; at < position + 2; at++) {
    const byte = field.at(at);
    const isEscaped = byte === PERCENT && field.at(at + 1) === code('4') && field.at(at + 2) === code('0');
    if (byte === AT_SIGN || isEscaped)
      examined = Math.max(examined, (findUrlPassword(field, at) ?? findEmail(field, at) ?? 0) - 1);
  }
  return examined;
}

function findUrlPassword(field: Field, at: number): number | undefined {
  const [, before, after] = field.match(URL_PASSWORD, at) ?? [];
  if (before === undefined || after === undefined) return undefined;
  const end = at + after.length;
  if (!isStandIn(before + after)) report(field, 'password', at - before.length, end);
  return end + 2;
}

function findEmail(field: Field, at: number): number | undefined {
  if (!LOCAL_BYTES[field.at(at - 1)] && field.at(at - 1) < 0x80) return undefined;
  const domain = field.match(DOMAIN, at);
  if (!domain || FILE_TYPE.test(domain[1] as string)) return undefined;
  let start = field.pastEscape(at - (field.match(LOCAL_PART, at)?.[1]?.length ?? 0));
  while (field.has(LEADING_MARK, start)) start++;
  if (start >= at || field.has(GIT_REMOTE, start) || field.has(URL_USER, start)) return undefined;
  return report(field, 'email', start, at + domain[0].length);
}

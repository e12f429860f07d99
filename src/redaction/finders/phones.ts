import { type Field, report } from '../field.ts';
import { endsWith, type Label, labelBefore, mentions, NAMES_A_THING } from '../labels.ts';
import { DASH, digitsOf, END, GAP, SPACE, sticky } from './digit-groups.ts';

const PHONE_NOUNS =
  '\\S*phones?|ph|tel|tlf|telf|t[eé]l[eé]?(?:fon|phon)\\S*|t[eé]l|mobil\\S*|mob|m[oó]vil|cell|celular|cellulare|handy\\S*|portable|' +
  'landline|hotline|fax|sms|whats ?app|msisdn|rufnummer|тел\\S*|\\S*(?:电话|電話|手机|手機|携帯|전화|휴대폰)\\S*';
const PHONE_PHRASES =
  '(?<!(?:tool|function|api) )call(?:ed|ing|back)?|text(?:ed)?|ring|dial(?:l?ed)?|reach(?:ed|able)?|contact|ruf|anrufen|erreichbar|' +
  'r?appele[rz]|r?appelle|ll[aá]ma(?:me|r)?|ligue|ligar?|chiama(?:mi)?|' +
  '(?:my|his|her|their|our|your|new|work|home|office|meine|mi|mon|meu|mio) (?:number|num|nummer|n[uú]m[eé]ro)';
const NOUN_LABEL = endsWith(PHONE_NOUNS);
const NOUN_NEARBY = mentions(PHONE_NOUNS);
const PHRASE_LABEL = endsWith(PHONE_PHRASES);
const PHRASE_NEARBY = mentions(PHONE_PHRASES);

/** Before ten bare digits, these words make a phone number unlikely. */
const OTHER_NUMBER = endsWith(
  'account|acct|customer|member|user|employee|licen[cs]e|passport|npi|dhl|fedex|ups|usps|\\S+nummer|factor|factorize|convert|' +
    'calculate|of|by|plus|minus|times|revenue|population|value|limit|max|line|port',
  'no|nr|number|is|was',
);

const JOIN = `(?:${SPACE}?${DASH}${SPACE}?|${GAP}| ?/ ?)`;
const GROUPS = String.raw`(?:\(\+?\d{1,5}\)|\+?\d{1,15})(?:${JOIN}?\(\d{1,5}\)|(?:${JOIN}|(?<=\)))\d{1,12}){0,7}`;
const NUMBER = sticky(String.raw`${GROUPS}(?:(?=x\d)|${END})`);
const LAST_GROUP = new RegExp(String.raw`(?:${SPACE}${DASH}?|/)+[^\s\xc2/]*$`);

const NORTH_AMERICAN = sticky(
  String.raw`(?:1${GAP})?(?:\(\d{3}\)${GAP}?\d{3}${GAP}?|(?:[2-9]\d\d|123)${GAP}\d{3}(?:${DASH}|\.)|[2-9]\d\d${SPACE}\d{3}${SPACE})\d{4}(?:(?=x\d)|${END})`,
);
const BARE_NORTH_AMERICAN = /^1?[2-9][0-8]\d[2-9]\d{6}$/;
/** With a trunk zero, as in most countries; with an area code in brackets; Indian, Chinese and Russian mobiles. */
const NATIONAL =
  /^(?:\(?0[1-9](?!\d\d \d{4} \d{4}|(?: \d\d){5})|\(\d{2,3}\)|[6-9]\d{4}[ -]\d{5}$|1[3-9]\d[ -]\d{4}[ -]\d{4}$|8 ?\(\d{3}\))/;
const DATE_OR_AMOUNT = sticky(
  String.raw`(?:(?:19|20)\d\d([-./])[01]?\d\1[0-3]?\d|[0-3]?\d([-./])[0-3]?\d\2(?:19|20)\d\d|(?:19|20)\d\d-(?:19|20)\d\d|\d{1,12}\.\d{1,20}(?!\.\d))(?!\d|[-./]\d)`,
);
const EPOCH_OR_LIMIT = /^(?:1[5-9]\d{8}(?:\d{3})?|214748364[78]|429496729[56]|8589934592|\d{1,4}0{6,})$/;
const UNIT =
  / ?(?:%(?![\dA-F]{2})|\xe2\x82\xac|(?:[kmg]i?b|bytes|[mnu]?s|sec|seconds|tokens|rows|times|people|usd|eur|gbp|dollars|euros|divided|multiplied|plus|minus|mod|(?:is )?(?:a )?prime)\b|(?:[*^=]|\xc3[\x97\xb7]) ?\d)/iy;
/** Not after a sign, in a sum, or as a number in JSON. */
const IN_PROSE = /(?<![#$/=*^+-]|\xe2\x82\xac|\xc2[\xa3\xa5]|[*/+=] |["'] ?: ?|\[[\d, ]{0,200})/y;

/** The most digits that a number has, with its country code. Groups after that belong to the next thing in the text. */
const MOST_DIGITS: [RegExp, number][] = [
  [/^(?:4[57]|65)/, 10],
  [/^(?:1|7|27|3[1-4]|4[168]|61|85[23])/, 11],
  [/^(?:44|8[12]|9[01]|35[13]|38|63)/, 12],
  [/^(?:49|43|62)/, 15],
  [/^/, 13],
];
const MOST_NATIONAL_DIGITS = 12;

/** `isFirst` is false for a group in the middle of other digits, where only unmistakable forms count. */
export function findPhone(field: Field, start: number, isFirst: boolean): number | undefined {
  const written = phoneAt(field, start, isFirst);
  return written === undefined ? undefined : report(field, 'phone', start, start + written.length);
}

function phoneAt(field: Field, start: number, isFirst: boolean): string | undefined {
  if (field.has(DATE_OR_AMOUNT, start)) return undefined;
  const northAmerican = field.match(NORTH_AMERICAN, start)?.[0];
  if (northAmerican) return NAMES_A_THING.test(labelBefore(field, start).words) ? undefined : northAmerican;
  const groups = field.match(NUMBER, start)?.[0];
  if (groups === undefined) return undefined;
  if (/^\(?\+[1-9]|^00 ?[1-9]\d{0,2}[ (-]/.test(groups)) return international(groups);
  if (!isFirst) return undefined;
  const written = upTo(MOST_NATIONAL_DIGITS + Number(!groups.startsWith('0')), groups);
  // What is left over is part of a longer number, unless it is a short one or another phone number.
  if (/^\D+[1-9]\d{3}/.test(groups.slice(written.length))) return undefined;
  return isNational(field, start, written) ? written : undefined;
}

function international(groups: string): string | undefined {
  const dialled = (text: string) => digitsOf(text.replace(/^00|\(0\)/, ''));
  const country = dialled(groups);
  const most = MOST_DIGITS.find(([codes]) => codes.test(country))?.[1] ?? 0;
  const written = upTo(most + digitsOf(groups).length - country.length, groups);
  const { length } = dialled(written);
  const fits = country.startsWith('1') ? length === 11 : length >= 9 && length <= 15;
  return fits && !/^\+\d+\.\d{1,6}$|^\+\d{1,3}\.\d+$(?<!\.\d{9,10})/.test(written) ? written : undefined;
}

/** Leaves off whole groups at the end while there are too many digits, but never so many that too few remain. */
function upTo(mostDigits: number, groups: string): string {
  let written = groups;
  while (digitsOf(written).length > mostDigits) {
    const shorter = written.replace(LAST_GROUP, '');
    if (shorter === written || digitsOf(shorter).length < mostDigits - 2) break;
    written = shorter;
  }
  return written;
}

function isNational(field: Field, start: number, written: string): boolean {
  const { length } = digitsOf(written);
  if (length < 7 || length > 13 || field.has(UNIT, start + written.length) || /^(?:\d{1,3}\.){3}\d{1,3}$/.test(written))
    return false;
  const label = labelBefore(field, start);
  if (NOUN_LABEL.test(label.words)) return true;
  if (EPOCH_OR_LIMIT.test(written) || NAMES_A_THING.test(label.words)) return false;
  if (isIntroduced(label, length)) return true;
  if (length === written.length) {
    return (
      (BARE_NORTH_AMERICAN.test(written) || /^0[1-9]\d{8,9}$/.test(written)) &&
      field.has(IN_PROSE, start) &&
      !OTHER_NUMBER.test(label.words)
    );
  }
  return length >= 10 && length <= MOST_NATIONAL_DIGITS && NATIONAL.test(written);
}

/** A short number needs its label close by: "call 555-0132", but not "call it 1500000". */
function isIntroduced({ words, isKey }: Label, digits: number): boolean {
  if (digits < 9) return !isKey && PHRASE_LABEL.test(words);
  return NOUN_NEARBY.test(words) || (!isKey && PHRASE_NEARBY.test(words));
}

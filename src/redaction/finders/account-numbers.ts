import { countrySpecs, ValidationErrorsIBAN, validateIBAN } from 'ibantools';
import { byteClass, isDigit, isLetter } from '../ascii.ts';
import { type Field, report } from '../field.ts';
import { labelBefore, mentions, NAMES_A_THING } from '../labels.ts';
import { DASH, digitsOf, END, GAP, SPACE, sticky } from './digit-groups.ts';

/** Each way to group a card's digits. Sixteen come before nineteen, as three more are often the security code. */
const CARD_LAYOUTS = [
  String.raw`\d{13,19}`,
  String.raw`\d{4}(?:${GAP}{1,2}\d{4}){3}`,
  String.raw`\d{4}(?:${GAP}\d{4}){3}${GAP}\d{3}`,
  String.raw`\d{4}${GAP}\d{6}${GAP}\d{4,5}`,
  String.raw`\d{4}(?:${GAP}\d{4}){2}${GAP}\d{1,3}`,
].map((layout) => sticky(`(?=[2-6])${layout}${END}`));
/** Visa, Mastercard, Mir, American Express, Diners Club, JCB, Discover, UnionPay and Maestro at their usual lengths. */
const USUAL_CARD = /^(?:[456]\d{15}|2[2-7]\d{14}|3[47]\d{13}|3[0689]\d{12}|3[0568]\d{14})$/;
const CARD_LABEL = mentions(
  'cards?|cc|pan|visa|mastercard|amex|maestro|unionpay|\\S*karte\\S*|carte|tarjeta|cart[aã]o|carta|\\S*(?:卡|カード)\\S*',
);

function passesLuhn(digits: string): boolean {
  let sum = 0;
  for (let index = 0; index < digits.length; index++) {
    const digit = Number(digits[digits.length - 1 - index]) * (1 + (index % 2));
    sum += digit > 9 ? digit - 9 : digit;
  }
  return sum % 10 === 0;
}

export function findCard(field: Field, start: number): number | undefined {
  for (const layout of CARD_LAYOUTS) {
    const written = field.match(layout, start)?.[0];
    if (written === undefined) continue;
    const digits = digitsOf(written);
    if (!passesLuhn(digits)) continue;
    // One number in ten passes the check, so the words before it have a say.
    const { words } = labelBefore(field, start);
    const isCard = CARD_LABEL.test(words) || (USUAL_CARD.test(digits) && !NAMES_A_THING.test(words));
    if (isCard) return report(field, 'card', start, start + written.length);
  }
  return undefined;
}

const SSN = sticky(String.raw`(?!000)\d{3}(${DASH}|${SPACE}|\.|)(?!00)\d\d\1(?!0000)\d{4}${END}`);
const SSN_LABEL = mentions('ssns?|ss|social|itin|tin|taxpayer');

export function findSsn(field: Field, start: number): number | undefined {
  const [written, gap] = field.match(SSN, start) ?? [];
  if (written === undefined) return undefined;
  const { words } = labelBefore(field, start);
  const isSsn = SSN_LABEL.test(words) || (gap !== '' && !NAMES_A_THING.test(words));
  return isSsn ? report(field, 'ssn', start, start + written.length) : undefined;
}

/** Country, check digits and a bank code of letters can come before an IBAN's first long run of digits. */
const LONGEST_IBAN_HEAD = 16;
const IBAN_BYTES = byteClass(/[a-z\d \-\xc2\xa0\xe2\x80\x89\xaf]/i);
const IBAN_LABEL = mentions('iban');
const IBAN_BY_COUNTRY = new Map(
  Object.entries(countrySpecs).flatMap(([country, { chars }]) =>
    chars ? [[country, sticky(String.raw`\w{4}(?:(?:${SPACE}|-)?[a-zA-Z\d]){${chars - 4}}(?![a-zA-Z\d])`)]] : [],
  ),
);

/** Finds the IBAN that the digits at `digitsStart` are part of. */
export function findIban(field: Field, digitsStart: number): number | undefined {
  const earliest = field.runStart(digitsStart, IBAN_BYTES, Math.max(0, digitsStart - LONGEST_IBAN_HEAD));
  for (let start = digitsStart - 2; start >= earliest; start--) {
    if (!isDigit(field.at(start + 2)) || !isLetter(field.at(start + 1)) || !isLetter(field.at(start))) continue;
    if (!isDigit(field.at(start + 3)) || field.followsWord(start)) continue;
    const layout = IBAN_BY_COUNTRY.get(String.fromCharCode(field.at(start), field.at(start + 1)).toUpperCase());
    const written = layout && field.match(layout, start)?.[0];
    if (written && isIban(field, start, written)) return report(field, 'iban', start, start + written.length);
  }
  return undefined;
}

function isIban(field: Field, start: number, written: string): boolean {
  const { errorCodes } = validateIBAN(written.replace(/[^a-z\d]/gi, '').toUpperCase());
  if (errorCodes.includes(ValidationErrorsIBAN.WrongBBANFormat)) return false;
  // A mistyped IBAN still gives away most of the account.
  return (
    !errorCodes.includes(ValidationErrorsIBAN.WrongIBANChecksum) || IBAN_LABEL.test(labelBefore(field, start).words)
  );
}

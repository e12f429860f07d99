import { byteClass, code, DOT, isDigit, isLetter } from '../ascii.ts';
import type { Field } from '../field.ts';
import { findCard, findIban, findSsn } from './account-numbers.ts';
import { findIpv4 } from './ip-addresses.ts';
import { findPhone } from './phones.ts';

/** Digits and what people put between them, with the bytes of typographic spaces and dashes. */
export const NUMBER_BYTES = byteClass(/[\d ()+./\-\xc2\xa0\xe2\x80\x89\x90-\x93\xaf]/);
const DIGITS = byteClass(/\d/);
const OPENS_NUMBER = byteClass(/[\d(+]/);
const JOINS_WORDS = byteClass(/[-_]/);
const DIGITS_AND_JOINS = byteClass(/[\d.-]/);
const PLUS = code('+');
const HYPHEN = code('-');

const FEWEST_DIGITS = 7;
const FEWEST_CARD_DIGITS = 13;
const DOTS_IN_ADDRESS = 3;

/** Examines the whole run of digits and separators around a position. */
export function findNumbers(field: Field, position: number): number {
  const firstByte = field.runStart(position, NUMBER_BYTES);
  let runEnd = firstByte;
  let digits = 0;
  let dots = 0;
  for (let byte = field.at(runEnd); NUMBER_BYTES[byte]; byte = field.at(++runEnd)) {
    digits += DIGITS[byte] as number;
    if (byte === DOT) dots++;
  }
  if (digits < FEWEST_DIGITS && dots < DOTS_IN_ADDRESS) return runEnd;

  const runStart = field.pastEscape(firstByte);
  let isFirst = true;
  let foundUntil = -1;
  for (let start = findIban(field, runStart) ?? runStart; start < runEnd; ) {
    if (!OPENS_NUMBER[field.at(start)]) {
      start++;
      continue;
    }
    // A number just after a finding stands alone too, as the end of the range "10.0.0.1-10.0.0.9" does.
    const standsAlone = start === foundUntil + 1 || !isPartOfWord(field, start);
    const end = standsAlone ? findNumberAt(field, start, isFirst, digits, dots) : undefined;
    if (end !== undefined) {
      start = foundUntil = end;
      isFirst = true;
    } else if (isDigit(field.at(start))) {
      const groupEnd = field.runEnd(start, DIGITS_AND_JOINS);
      // Only a plain group of digits can be the head of a longer number; a date, a price or a list's "1." is not.
      isFirst = !standsAlone || field.runEnd(start, DIGITS) < groupEnd;
      start = groupEnd;
    } else start++;
  }
  return runEnd;
}

function findNumberAt(field: Field, start: number, isFirst: boolean, digits: number, dots: number): number | undefined {
  if (isPlainDecimal(field, start) || isIsoDate(field, start)) return undefined;
  return (
    (dots >= DOTS_IN_ADDRESS ? findIpv4(field, start) : undefined) ??
    (digits >= FEWEST_CARD_DIGITS ? findCard(field, start) : undefined) ??
    findSsn(field, start) ??
    findPhone(field, start, isFirst)
  );
}

/** As in a hash, `INV-2026-0042`, `order_5551234567` or `1e+10`. */
function isPartOfWord(field: Field, start: number): boolean {
  if (field.at(start) === PLUS) return isDigit(field.at(start - 1)) && field.followsWord(start);
  if (!isDigit(field.at(start))) return false;
  if (field.followsWord(start) || isLetter(field.at(field.runEnd(start, DIGITS)))) return true;
  return Boolean(JOINS_WORDS[field.at(start - 1)]) && field.followsWord(start - 1);
}

/** Embeddings are thousands of these, so they are turned away before any pattern runs. */
function isPlainDecimal(field: Field, start: number): boolean {
  const point = field.runEnd(start, DIGITS);
  if (point - start > 3 || field.at(point) !== DOT || !isDigit(field.at(point + 1))) return false;
  return !NUMBER_BYTES[field.at(field.runEnd(point + 1, DIGITS))];
}

/** Dates are the commonest long numbers in traces, and most fields that hold one need no pattern otherwise. */
function isIsoDate(field: Field, start: number): boolean {
  const isDashed = field.at(start + 4) === HYPHEN && field.at(start + 7) === HYPHEN;
  return isDashed && field.runEnd(start, DIGITS_AND_JOINS, start + 11) === start + 10;
}

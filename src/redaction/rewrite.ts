import { byteClass, isDigit } from './ascii.ts';
import type { Field, Finding } from './field.ts';
import { JsonNesting } from './json-nesting.ts';
import type { Placeholders } from './placeholder.ts';

const JSON_NUMBER_BYTES = byteClass(/[\d.eE+-]/);
const JSON_NUMBER = /^-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
const LONGEST_NUMBER = 64;

/** The field's bytes with a placeholder for each finding. Findings that overlap become one. */
export function rewrite(field: Field, findings: Finding[], placeholder: Placeholders): Buffer {
  const { text } = field;
  const nesting = new JsonNesting(text);
  let result = '';
  let copied = 0;
  for (const finding of merge(findings)) {
    if (finding.start < copied) continue;
    const { start, end, quote } = asBareNumber(field, finding, nesting, copied) ?? { ...finding, quote: '' };
    result +=
      text.slice(copied, start) +
      quote +
      placeholder(finding.kind, plainValue(finding.kind, field.decode(start, end))) +
      quote;
    copied = end;
  }
  return Buffer.from(result + text.slice(copied), 'latin1');
}

function merge(findings: Finding[]): Finding[] {
  const merged: Finding[] = [];
  // Of two names for the same text, "token" says less than "jwt" or "api_key".
  findings.sort(
    (a, b) => a.start - b.start || b.end - a.end || Number(a.kind === 'token') - Number(b.kind === 'token'),
  );
  for (const finding of findings) {
    const last = merged.at(-1);
    if (last && finding.start < last.end) last.end = Math.max(last.end, finding.end);
    else merged.push(finding);
  }
  return merged;
}

/** A finding in a JSON number takes the whole number, which becomes a string. */
function asBareNumber(field: Field, finding: Finding, nesting: JsonNesting, earliest: number) {
  if (!isDigit(field.at(finding.end - 1))) return undefined;
  const start = field.runStart(finding.start, JSON_NUMBER_BYTES, Math.max(earliest, finding.start - LONGEST_NUMBER));
  const end = field.runEnd(finding.end, JSON_NUMBER_BYTES, finding.end + LONGEST_NUMBER);
  const quote = JSON_NUMBER.test(field.text.slice(start, end)) ? nesting.quoteFor(start, end) : undefined;
  return quote === undefined ? undefined : { start, end, quote };
}

/** A value gets the same placeholder however deep in JSON it stands. */
function plainValue(kind: string, written: string): string {
  const value = kind === 'private_key' ? written.replace(/\s|\\{1,8}[nrt]/g, '') : written;
  if (!value.includes('\\')) return value;
  return value.replace(/\\+(?:u([\da-f]{4}))?/gi, (_, hex) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : '',
  );
}

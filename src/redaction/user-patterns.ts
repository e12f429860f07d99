import { RE2JS } from 're2js';
import type { Field, Finding } from './field.ts';
import { PLACEHOLDER } from './placeholder.ts';

/** What a match must not touch: it would break JSON, or change text that is already redacted. */
const PROTECTED = new RegExp(String.raw`\\+(?:u[\da-fA-F]{4}|[nrtbf/])?|["\n]|${PLACEHOLDER.source}`, 'g');

/** One search is linear, but each may read to the end of the line, so their number in a line has to be bounded. */
const MOST_MATCHES_IN_A_LINE = 100;

/** Finds the matches of the patterns in the settings, within each line of text or JSON string. */
export function createPatternFinder(sources: Record<string, string>): ((field: Field) => Finding[]) | undefined {
  const patterns = Object.entries(sources).map(([kind, source]) => ({
    kind,
    pattern: RE2JS.compile(source, RE2JS.MULTILINE),
  }));
  if (patterns.length === 0) return undefined;
  return (field) => {
    const lines = Buffer.from(
      field.text.replace(PROTECTED, (part) => '\n'.repeat(part.length)),
      'latin1',
    );
    return patterns.flatMap(({ kind, pattern }) => (pattern.test(lines) ? findInLines(kind, pattern, lines) : []));
  };
}

function findInLines(kind: string, pattern: RE2JS, lines: Buffer): Finding[] {
  const findings: Finding[] = [];
  for (let start = 0; start < lines.length; ) {
    const lineBreak = lines.indexOf('\n', start);
    const end = lineBreak === -1 ? lines.length : lineBreak;
    const matcher = pattern.matcher(lines.subarray(start, end));
    for (let matches = 1; start < end && matches <= MOST_MATCHES_IN_A_LINE && matcher.find(); matches++) {
      // The last match that is allowed takes the rest of the line with it, so nothing gets through.
      const matchEnd = matches === MOST_MATCHES_IN_A_LINE ? end : start + matcher.end();
      if (matcher.end() > matcher.start()) findings.push({ kind, start: start + matcher.start(), end: matchEnd });
    }
    start = end + 1;
  }
  return findings;
}

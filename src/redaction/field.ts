import { BACKSLASH, byteClass, code, isAlphanumeric, isHex, PERCENT } from './ascii.ts';
import type { Kind } from './kinds.ts';

/** A stretch of a field to replace. */
export interface Finding {
  kind: string;
  start: number;
  end: number;
}

const ESCAPE_LETTER = byteClass(/[nrtbf]/);
const UNICODE_ESCAPE = code('u');

/** One text value under examination. Positions count bytes from its start. */
export class Field {
  readonly length: number;
  /** The words of the attribute's key, which say what a bare value is. */
  readonly keyWords: string;
  readonly findings: Finding[] = [];
  private readonly buffer: Buffer;
  private readonly offset: number;
  private latin1: string | undefined;

  constructor(buffer: Buffer, start: number, end: number, keyWords: string) {
    this.buffer = buffer;
    this.offset = start;
    this.length = end - start;
    this.keyWords = keyWords;
  }

  /** One character a byte, so that positions in it are byte positions. Most fields never need it. */
  get text(): string {
    this.latin1 ??= this.buffer.toString('latin1', this.offset, this.offset + this.length);
    return this.latin1;
  }

  /** The byte at a position, or 0 outside the field. */
  at(position: number): number {
    return position >= 0 && position < this.length ? (this.buffer[this.offset + position] as number) : 0;
  }

  decode(start: number, end: number): string {
    return this.buffer.toString('utf8', this.offset + Math.max(start, 0), this.offset + Math.min(end, this.length));
  }

  /** Runs a sticky pattern at a position. */
  match(pattern: RegExp, position: number): RegExpExecArray | null {
    pattern.lastIndex = position;
    return pattern.exec(this.text);
  }

  has(pattern: RegExp, position: number): boolean {
    pattern.lastIndex = position;
    return pattern.test(this.text);
  }

  /** Where the bytes of a class that end at `position` begin. */
  runStart(position: number, members: Uint8Array, limit = 0): number {
    let start = position;
    while (start > limit && members[this.buffer[this.offset + start - 1] as number]) start--;
    return start;
  }

  /** Where the bytes of a class that begin at `position` end. */
  runEnd(position: number, members: Uint8Array, limit = this.length): number {
    const last = Math.min(limit, this.length);
    let end = position;
    while (end < last && members[this.buffer[this.offset + end] as number]) end++;
    return end;
  }

  /** The end of the escape (`\n`, `\u00e9`, `%20`) that a position lies inside, or else the position itself. */
  pastEscape(position: number): number {
    for (let back = 1; back <= 5; back++) {
      const byte = this.at(position - back);
      if (isAlphanumeric(byte)) continue;
      return Math.max(position, position - back + this.escapeLength(position - back));
    }
    return position;
  }

  /** Whether a letter or digit stands just before a position. The tail of an escape is neither. */
  followsWord(position: number): boolean {
    return isAlphanumeric(this.at(position - 1)) && this.pastEscape(position - 1) !== position;
  }

  private escapeLength(position: number): number {
    const first = this.at(position);
    const second = this.at(position + 1);
    if (first === PERCENT) return isHex(second) && isHex(this.at(position + 2)) ? 3 : 0;
    if (first !== BACKSLASH) return 0;
    if (ESCAPE_LETTER[second]) return 2;
    return second === UNICODE_ESCAPE && isHex(this.at(position + 2)) && isHex(this.at(position + 5)) ? 6 : 0;
  }
}

/** Records a finding and gives its end. */
export function report(field: Field, kind: Kind, start: number, end: number): number {
  field.findings.push({ kind, start, end });
  return end;
}
